import { readFile } from 'node:fs/promises';
import { readBlobs } from './blobs';
import { ANY_OWNER, git } from './git';

export interface TreeEntry {
  mode: string;
  id: string;
  bytes: number;
  /** For a file of a submodule: the folder of the repository that has its blob. */
  repository?: string;
  /** For an LFS file, whose blob is only a pointer: its SHA-256, and where its content is. */
  large?: { digest: string; file: string };
}

/** Files and links by path. */
export type Tree = Map<string, TreeEntry>;

/** A commit's own files, and the commit of each of its submodules by path. */
export async function listEntries(
  repositoryDir: string,
  treeish: string,
  maxBytes?: number,
): Promise<{ files: Tree; gitlinks: Map<string, string> }> {
  const listing = await git([...ANY_OWNER, 'ls-tree', '-r', '-l', '-z', '--end-of-options', treeish], {
    cwd: repositoryDir,
    maxBytes,
  });
  const [files, gitlinks] = [new Map<string, TreeEntry>(), new Map<string, string>()];
  for (const [, mode = '', id = '', bytes, path = ''] of listing.matchAll(
    /(?<=^|\0)(\d+) \w+ (\w+) +(\d+|-)\t([^\0]+)/g,
  )) {
    if (bytes === '-') gitlinks.set(path, id);
    else files.set(path, { mode, id, bytes: Number(bytes) });
  }
  return { files, gitlinks };
}

export const listTree = async (repositoryDir: string, treeish: string): Promise<Tree> =>
  (await listEntries(repositoryDir, treeish)).files;

/** The content of each entry, in order, from one git process for each repository. */
export async function readEntries(repositoryDir: string, entries: TreeEntry[]): Promise<Buffer[]> {
  const blobs = new Map<string, Buffer>();
  for (const folder of new Set(entries.map(({ repository }) => repository))) {
    const ids = entries.filter(({ repository, large }) => repository === folder && !large).map(({ id }) => id);
    for (const [id, bytes] of await readBlobs(folder ?? repositoryDir, ids)) blobs.set(id, bytes);
  }
  const contents: Buffer[] = [];
  for (const { id, large } of entries) contents.push(large ? await readFile(large.file) : (blobs.get(id) as Buffer));
  return contents;
}
