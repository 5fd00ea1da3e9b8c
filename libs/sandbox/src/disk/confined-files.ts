import { constants, type Stats } from 'node:fs';
import { lchown, lstat, mkdir, open, readdir, realpath, rename, symlink, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import { decodeText } from '@countersign/repo/text';
import { removeTree } from './folders';

// The worker's access to folders that a claim controls, where any name may be a link that leads out.
// Nothing may be running in the folder meanwhile.

export interface FileContent {
  bytes: string | Buffer;
  /** Git's mode: `100755` is executable, and `120000` is a link to `bytes`. */
  mode?: string;
}

const statOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);

export function partsOf(path: string): string[] {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  if (path.startsWith('/') || parts.length === 0 || parts.includes('..')) {
    throw new RangeError(`${JSON.stringify(path)} is not a path inside the checkout.`);
  }
  return parts;
}

/** Puts a file at `path`, replacing whatever is there or stands in place of one of its folders. */
export async function writeInside(root: string, path: string, file: FileContent, owner?: number): Promise<void> {
  const parts = partsOf(path);
  let current = root;
  for (const [index, part] of parts.entries()) {
    current = join(current, part);
    const isFolder = index < parts.length - 1;
    const found = await statOf(current);
    if (isFolder && found?.isDirectory()) continue;
    if (found) await removeEntry(current, found);
    if (isFolder) await mkdir(current);
    else if (file.mode === '120000') await symlink(file.bytes, current);
    else await writeFile(current, file.bytes, { flag: 'wx', mode: file.mode === '100755' ? 0o755 : 0o644 });
    if (owner !== undefined) await lchown(current, owner, owner);
  }
}

/** Removes what is at `path`. Behind a link there is nothing to remove. */
export async function removeInside(root: string, path: string): Promise<void> {
  const parts = partsOf(path);
  let current = root;
  for (const [index, part] of parts.entries()) {
    current = join(current, part);
    const found = await statOf(current);
    if (found && index === parts.length - 1) return removeEntry(current, found);
    if (!found?.isDirectory()) return;
  }
}

const removeEntry = (path: string, found: { isDirectory(): boolean }): Promise<void> =>
  found.isDirectory() ? removeTree(path) : unlink(path);

/** The bytes of a regular file under `root`; undefined for anything else, or for a file larger than `maxBytes`. */
export async function readBytesInside(
  root: string,
  path: string,
  maxBytes = 64 * 1024 * 1024,
): Promise<Buffer | undefined> {
  const real = await realpath(join(root, path)).catch(() => undefined);
  if (real === undefined || !isWithin(real, await realpath(root))) return undefined;
  // Opening a FIFO would wait for a writer.
  const file = await open(real, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  try {
    const found = await file?.stat();
    return found?.isFile() && found.size <= maxBytes ? await file?.readFile() : undefined;
  } finally {
    await file?.close();
  }
}

export async function readInside(root: string, path: string): Promise<string | undefined> {
  const bytes = await readBytesInside(root, path);
  return bytes && decodeText(bytes);
}

/** Moves everything in `from` into `to`. Folders that both have are merged, unless they are named in `replace`. */
export async function moveInto(from: string, to: string, replace: readonly string[]): Promise<void> {
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    const found = await statOf(target);
    if (entry.isDirectory() && found?.isDirectory() && !replace.includes(entry.name)) {
      await moveInto(source, target, replace);
    } else {
      if (found && (found.isDirectory() || entry.isDirectory())) await removeEntry(target, found);
      await rename(source, target);
    }
  }
}
