import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Overlay } from '@countersign/proof/versions/version';
import { readEntries, type Tree, type TreeEntry } from '@countersign/repo/git/trees';
import { type FileContent, partsOf, removeInside, writeInside } from '@countersign/sandbox/disk/confined-files';

/** A file that is in the mirror, or that comes with its own text. */
export type Entry = TreeEntry & { text?: string };

/** What to put at each path; undefined removes it. */
export type Changes = Map<string, Entry | undefined>;

const COPYING = { highWaterMark: 2 ** 20 };

export function resolveOverlays(commit: string, overlays: Overlay[], treeOf: (commit: string) => Tree): Changes {
  const changes: Changes = new Map();
  for (const overlay of overlays) {
    const path = partsOf(overlay.path).join('/');
    if ('from' in overlay) changes.set(path, treeOf(overlay.from).get(path));
    else changes.set(path, entryOf(overlay.text, treeOf(commit).get(path)));
  }
  return changes;
}

/** A text takes the place of a program as a program. */
function entryOf(text: string, replaced: TreeEntry | undefined): Entry {
  const bytes = Buffer.byteLength(text);
  const id = hash('sha256', `blob ${bytes}\0${text}`);
  return { mode: replaced?.mode === '100755' ? '100755' : '100644', id, bytes, text };
}

export function withChanges(tree: Tree, changes: Changes): Map<string, Entry> {
  const changed = new Map(tree);
  for (const [path, entry] of changes) {
    if (entry) changed.set(path, entry);
    else changed.delete(path);
  }
  return changed;
}

export async function readContents(mirror: string, files: Changes): Promise<Map<string, FileContent>> {
  const present = [...files].filter((file): file is [string, Entry] => file[1] !== undefined);
  const stored = present.map(([, entry]) => entry).filter((entry) => entry.text === undefined);
  const blobs = (await readEntries(mirror, stored)).values();
  return new Map(present.map(([path, { mode, text }]) => [path, { mode, bytes: text ?? blobs.next().value ?? '' }]));
}

/** An LFS file is copied, since it may not fit in memory. No command may be running in `directory`. */
export async function applyChanges(mirror: string, changes: Changes, directory: string, owner?: number): Promise<void> {
  const contents = await readContents(mirror, new Map([...changes].filter(([, entry]) => !entry?.large)));
  for (const [path, entry] of changes) if (!entry) await removeInside(directory, path);
  for (const [path, entry] of changes) {
    if (!entry) continue;
    await writeInside(directory, path, contents.get(path) ?? { mode: entry.mode, bytes: '' }, owner);
    if (entry.large) await writeFile(join(directory, path), createReadStream(entry.large.file, COPYING));
  }
}
