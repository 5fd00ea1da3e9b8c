import { hash } from 'node:crypto';
import { readEntries, type Tree, type TreeEntry } from '@countersign/repo/git/trees';
import { type FileContent, partsOf, removeInside, writeInside } from '@countersign/sandbox/disk/confined-files';

/**
 * A change to a checkout. A path is one file; with `from` it becomes what that commit has there, and is removed
 * when that commit has nothing. The last overlay of a path wins.
 */
export type Overlay = { path: string; from: string } | { path: string; text: string };

/** A file that is in the mirror, or that comes with its own text. */
export type Entry = TreeEntry & { text?: string };

/** What to put at each path; undefined removes it. */
export type Changes = Map<string, Entry | undefined>;

export async function resolveOverlays(
  overlays: Overlay[],
  treeOf: (commit: string) => Promise<Tree>,
): Promise<Changes> {
  const changes: Changes = new Map();
  for (const overlay of overlays) {
    const path = partsOf(overlay.path).join('/');
    if ('from' in overlay) changes.set(path, (await treeOf(overlay.from)).get(path));
    else changes.set(path, entryOf(overlay.text));
  }
  return changes;
}

function entryOf(text: string): Entry {
  const id = `text:${hash('sha256', text)}`;
  return { mode: '100644', id, bytes: Buffer.byteLength(text), text };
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

export async function applyChanges(mirror: string, changes: Changes, directory: string, owner?: number): Promise<void> {
  const contents = await readContents(mirror, changes);
  for (const path of changes.keys()) if (!contents.has(path)) await removeInside(directory, path);
  for (const [path, content] of contents) await writeInside(directory, path, content, owner);
}
