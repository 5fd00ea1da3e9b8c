import { chmod, mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type History, packsOf } from '@countersign/repo/git/history';
import type { Mirror } from '@countersign/repo/git/mirror';
import type { FolderCache } from '@countersign/sandbox/disk/folder-cache';
import type { Mount } from '@countersign/sandbox/sandbox';

/**
 * Shows a history as read-only folders of git objects. All checkouts on one base share them, and most of them are shared
 * with its neighbours, so a longer history makes no checkout slower. `keep` is given what releases each.
 */
export async function mountHistory(
  cache: FolderCache,
  mirror: Mirror,
  history: History,
  keep: (release: () => Promise<void>) => void,
): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const { tip, revisions } of packsOf(history)) {
    const { path, release } = await cache.lease(JSON.stringify([mirror.directory, tip, revisions]), async (folder) => {
      await mkdir(join(folder, 'pack'));
      await mirror.pack(tip, revisions, join(folder, 'pack'));
      // Under root, steps run as another user, whatever the worker's umask.
      for (const name of ['', ...(await readdir(folder, { recursive: true }))]) await chmod(join(folder, name), 0o755);
    });
    keep(release);
    mounts.push({ source: path, target: `/countersign/history/${basename(path).slice(0, 16)}` });
  }
  return mounts;
}
