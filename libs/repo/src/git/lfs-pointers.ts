import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathMatcher } from '../paths/glob';
import type { Config } from './config';
import { git } from './git';
import { readEntries, type Tree, type TreeEntry } from './trees';

/** What git stores in place of an LFS file. The names are those of the LFS protocol. */
export interface Pointer {
  oid: string;
  size: number;
}

const LARGEST_POINTER_BYTES = 1024;
const POINTER =
  /^\s*version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\s+(?:ext-.*\s+)*oid sha256:([\da-f]{64})\s+size (\d+)\s*$/;

function parsePointer(bytes: Buffer | undefined): Pointer | undefined {
  const [, oid, size] = POINTER.exec(String(bytes)) ?? [];
  return oid ? { oid, size: Number(size) } : undefined;
}

/** The files that a checkout with LFS would replace. One that only reads like a pointer may be a fixture. */
export async function findPointers(mirror: string, commit: string, files: Tree): Promise<Map<string, Pointer>> {
  const attributes = [...files].filter(([path]) => /(?:^|\/)\.gitattributes$/.test(path)).map(([, entry]) => entry);
  if (!(await readEntries(mirror, attributes)).some((text) => text.includes('lfs'))) return new Map();

  const small = [...files].filter(([, { mode, bytes }]) => mode.startsWith('100') && bytes <= LARGEST_POINTER_BYTES);
  const paths = await filteredByLfs(
    mirror,
    commit,
    small.map(([path]) => path),
  );
  const contents = await readEntries(
    mirror,
    paths.map((path) => files.get(path) as TreeEntry),
  );
  return new Map(
    paths.flatMap((path, at) => {
      const pointer = parsePointer(contents[at]);
      return pointer ? [[path, pointer]] : [];
    }),
  );
}

/** Before 2.40, git reads attributes from an index and not from a commit. */
async function filteredByLfs(mirror: string, commit: string, paths: string[]): Promise<string[]> {
  const env = { GIT_DIR: mirror, GIT_INDEX_FILE: join(mirror, `index-${randomUUID()}`) };
  try {
    await git(['read-tree', commit], { env });
    const input = paths.map((path) => `${path}\0`).join('');
    const fields = (await git(['check-attr', '--cached', '-z', '--stdin', 'filter'], { env, input })).split('\0');
    return paths.filter((_, at) => fields[3 * at + 2] === 'lfs');
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/** Whether `.lfsconfig` has clones leave a file as a pointer. */
export function excludedBy(lfsConfig: Config): (path: string) => boolean {
  const [included = [], excluded = []] = ['lfs.fetchinclude', 'lfs.fetchexclude'].map((name) =>
    (lfsConfig.get(name)?.split(',') ?? [])
      .map((pattern) => pattern.trim())
      .filter(Boolean)
      .map((pattern) => (/\/./.test(pattern) ? pattern : `**/${pattern}`)),
  );
  const [isIncluded, isExcluded] = [pathMatcher(included), pathMatcher(excluded)];
  return (path) => isExcluded(path) || (included.length > 0 && !isIncluded(path));
}
