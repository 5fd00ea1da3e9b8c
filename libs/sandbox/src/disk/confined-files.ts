import { constants, type Stats } from 'node:fs';
import {
  type FileHandle,
  lchown,
  lstat,
  lutimes,
  mkdir,
  open,
  readdir,
  readFile,
  readlink,
  realpath,
  rename,
  symlink,
  unlink,
  writeFile,
} from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import { decodeText } from '@countersign/repo/text';
import { removeTree } from './folders';

// The worker's access to folders that a claim controls, where any name may be a link that leads out.
// A service may be running there, and put a link in place of a name at any moment. Only `moveInto` needs quiet.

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

/** Node does not name this flag of Linux's. It holds a file without opening it, and a folder that cannot be read. */
const O_PATH = 0o10000000;
const AS_FOLDER = O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW;

const heldAt = ({ fd }: FileHandle): string => `/proc/${process.pid}/fd/${fd}`;

/**
 * Walks to `path` through folders that it holds open, and gives `work` a name for it that no link can redirect.
 * It stops where `enter` says that there is no folder.
 */
async function reach(
  root: string,
  path: string,
  work: (entry: string) => Promise<void>,
  enter = async (entry: string): Promise<boolean> => (await statOf(entry))?.isDirectory() ?? false,
): Promise<void> {
  const parts = partsOf(path);
  const held: FileHandle[] = [];
  const entryOf = (name?: string): string => `${held[0] ? heldAt(held[0]) : root}/${name}`;
  try {
    for (const part of parts.slice(0, -1)) {
      if (!(await enter(entryOf(part)))) return;
      held.unshift(await open(entryOf(part), AS_FOLDER));
    }
    await work(entryOf(parts.at(-1)));
  } finally {
    await Promise.all(held.map((folder) => folder.close()));
  }
}

/** Makes an entry at `path`, replacing whatever is there or stands in place of one of its folders. */
function putInside(root: string, path: string, make: (entry: string) => Promise<void>, owner?: number): Promise<void> {
  async function replace(entry: string, by: typeof make): Promise<void> {
    await removeIfThere(entry);
    await by(entry);
    if (owner !== undefined) await lchown(entry, owner, owner);
  }
  return reach(
    root,
    path,
    (entry) => replace(entry, make),
    async (entry) => {
      if (!(await statOf(entry))?.isDirectory()) await replace(entry, mkdir);
      return true;
    },
  );
}

/** Puts a file at `path`, in the place of whatever is there. */
export function writeInside(root: string, path: string, file: FileContent, owner?: number): Promise<void> {
  const write = (entry: string): Promise<void> =>
    file.mode === '120000'
      ? symlink(file.bytes, entry)
      : writeFile(entry, file.bytes, { flag: 'wx', mode: file.mode === '100755' ? 0o755 : 0o644 });
  return putInside(root, path, write, owner);
}

/** Puts an empty folder at `path`, in the place of whatever is there. */
export const makeFolderInside = (root: string, path: string, owner?: number): Promise<void> =>
  putInside(root, path, mkdir, owner);

/** Removes what is at `path`. Behind a link there is nothing to remove. */
export const removeInside = (root: string, path: string): Promise<void> => reach(root, path, removeIfThere);

/** Sets when the file at `path` was last changed. */
export const touchInside = (root: string, path: string, seconds: number): Promise<void> =>
  reach(root, path, (entry) => lutimes(entry, seconds, seconds));

async function removeIfThere(entry: string): Promise<void> {
  const found = await statOf(entry);
  if (found) await removeEntry(entry, found);
}

const removeEntry = (path: string, found: { isDirectory(): boolean }): Promise<void> =>
  found.isDirectory() ? removeTree(path) : unlink(path);

/** The bytes of a regular file under `root`; undefined for anything else, or for a file larger than `maxBytes`. */
export async function readBytesInside(
  root: string,
  path: string,
  maxBytes = 64 * 1024 * 1024,
): Promise<Buffer | undefined> {
  // Opening a FIFO would wait for a writer, and opening a device can act on it.
  const file = await open(join(root, path), O_PATH).catch(() => undefined);
  if (!file) return undefined;
  try {
    const [real, top, found] = await Promise.all([readlink(heldAt(file)), realpath(root), file.stat()]);
    const isReadable = isWithin(real, top) && found.isFile() && found.size <= maxBytes;
    return isReadable ? await readFile(heldAt(file)).catch(unlessForbidden) : undefined;
  } finally {
    await file.close();
  }
}

function unlessForbidden(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'EACCES') throw error;
  return undefined;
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
