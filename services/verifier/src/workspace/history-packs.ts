import { chmod, mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type History, packsOf } from '@countersign/repo/git/history';
import type { Mirror } from '@countersign/repo/git/mirror';
import type { Lease, Shelf } from '@countersign/sandbox/disk/folder-cache';
import type { Mount } from '@countersign/sandbox/sandbox';

export interface ShownHistory {
  /** What shows it to a step, once it is packed. */
  mounts: Mount[];
  /** A claim for which nothing runs never asks for this. */
  packHistory(): Promise<unknown>;
}

/**
 * Shows a history as read-only folders of git objects. All checkouts on one base share them, and most of them are shared
 * with its neighbours, so a longer history makes no checkout slower. `keep` is given what releases each.
 */
export function showHistory(
  cache: Shelf,
  mirror: Mirror,
  history: History,
  keep: (release: () => Promise<void>) => void,
): ShownHistory {
  const packs = packsOf(history).map(({ tip, revisions }) => {
    const key = JSON.stringify([mirror.directory, tip, revisions]);
    async function pack(folder: string): Promise<void> {
      await mkdir(join(folder, 'pack'));
      await mirror.pack(tip, revisions, join(folder, 'pack'));
      // Under root, steps run as another user, whatever the worker's umask.
      for (const name of ['', ...(await readdir(folder, { recursive: true }))]) await chmod(join(folder, name), 0o755);
    }
    let lease: Promise<Lease> | undefined;
    keep(async () => (await lease?.catch(() => undefined))?.release());
    return { source: cache.pathOf(key), lease: () => (lease ??= cache.lease(key, pack)) };
  });
  return {
    mounts: packs.map(({ source }) => ({ source, target: `/countersign/history/${basename(source).slice(0, 16)}` })),
    packHistory: () => Promise.all(packs.map(({ lease }) => lease())),
  };
}
