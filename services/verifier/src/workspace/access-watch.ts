import { type BigIntStats, constants, lstatSync, lutimesSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { foldersOf } from '@countersign/repo/paths/differences';
import { removeSmallTree } from '@countersign/sandbox/disk/folders';

// Under `relatime`, the kernel sets a file's time of access when it is first read or mapped after a change, and a
// folder's when it is first listed. That costs a command nothing, in any language. Setting a time back moves the time
// of change, which no command can undo.

/** What a file system shows of reading. Btrfs and XFS show all but the making of a clone, and `noatime` none. */
export type Sight = 'all' | 'all but clones' | 'none';

export interface Accesses {
  /** The files that were read, and those that were changed. */
  read: Set<string>;
  changed: Set<string>;
  listed: Set<string>;
  /** The folders in which something was made or removed. */
  altered: Set<string>;
}

type Stamp = Pick<BigIntStats, 'ino' | 'atimeNs' | 'ctimeNs'>;

/** The kernel's clock for files may stand still for 10 ms, so a time as recent as this could be set anew unnoticed. */
const TICK_MS = 25;
/** A call that waits for no thread is six times as quick, and this many take about 5 ms. */
const AT_A_TIME = 1000;

function statOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

function arm(path: string): BigIntStats | undefined {
  const found = statOf(path);
  if (!found || (found.atimeNs <= found.ctimeNs && found.atimeMs < Date.now() - TICK_MS)) return found;
  lutimesSync(path, Number(found.ctimeMs) / 1000 - 1, Number(found.mtimeNs) / 1e9);
  return statOf(path);
}

/** Tells which of some files, and of the folders around them, have been used since it was started. */
export class AccessWatch {
  private constructor(
    private readonly root: string,
    private readonly folders: ReadonlySet<string>,
    /** What has no stamp cannot be watched, and counts as changed. */
    private readonly stamps: ReadonlyMap<string, Stamp | undefined>,
  ) {}

  /** No command may be running in `root`. */
  static async start(root: string, files: string[]): Promise<AccessWatch> {
    const folders = foldersOf(files);
    const stamps = new Map<string, Stamp | undefined>();
    // A folder comes before what it holds, so nothing is touched through a link.
    for (const path of ['.', ...[...folders].filter((each) => each !== '.').sort(), ...files]) {
      const found = path === '.' || stamps.get(posix.dirname(path)) ? arm(join(root, path)) : undefined;
      const isWatched = found !== undefined && found.isDirectory() === folders.has(path);
      stamps.set(path, isWatched ? stampOf(found) : undefined);
      if (stamps.size % AT_A_TIME === 0) await breathe();
    }
    return new AccessWatch(root, folders, stamps);
  }

  /** It lists and opens nothing, so it does not count as a use itself. */
  async accesses(): Promise<Accesses> {
    const seen: Accesses = { read: new Set(), changed: new Set(), listed: new Set(), altered: new Set() };
    const gone = new Set<string>();
    let count = 0;
    for (const [path, then] of this.stamps) {
      const now = then && !gone.has(posix.dirname(path)) ? statOf(join(this.root, path)) : undefined;
      const isSame = now !== undefined && now.ino === then?.ino && now.isDirectory() === this.folders.has(path);
      if (!isSame) gone.add(path);
      const isChanged = !isSame || now.ctimeNs !== then.ctimeNs;
      const isRead = !isSame || now.atimeNs !== then.atimeNs;
      const isFolder = this.folders.has(path);
      if (isChanged) (isFolder ? seen.altered : seen.changed).add(path);
      if (isRead || (isChanged && !isFolder)) (isFolder ? seen.listed : seen.read).add(path);
      if (++count % AT_A_TIME === 0) await breathe();
    }
    return seen;
  }
}

const stampOf = ({ ino, atimeNs, ctimeNs }: Stamp): Stamp => ({ ino, atimeNs, ctimeNs });

/** Tries out the file system of `scratch`. */
export async function sightIn(scratch: string): Promise<Sight> {
  const root = await mkdtemp(join(scratch, 'sight-'));
  try {
    const files = ['folder/read', 'cloned'];
    await mkdir(join(root, 'folder'));
    for (const path of files) await writeFile(join(root, path), 'text');
    const watch = await AccessWatch.start(root, files);
    await readFile(join(root, 'folder/read'));
    await readdir(join(root, 'folder'));
    await copyFile(join(root, 'cloned'), join(root, 'clone'), constants.COPYFILE_FICLONE);
    const { read, listed } = await watch.accesses();
    const keepsWholeSeconds = files.every((path) => (statOf(join(root, path))?.ctimeNs ?? 0n) % 1_000_000_000n === 0n);
    if (keepsWholeSeconds || !read.has('folder/read') || !listed.has('folder')) return 'none';
    return read.has('cloned') ? 'all' : 'all but clones';
  } finally {
    await removeSmallTree(root);
  }
}
