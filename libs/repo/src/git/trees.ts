import { readBlobs } from './blobs';
import { ANY_OWNER, git } from './git';

export interface TreeEntry {
  mode: string;
  id: string;
  bytes: number;
}

/** Files and links by path. Submodules are left out. */
export type Tree = Map<string, TreeEntry>;

export async function listTree(repositoryDir: string, treeish: string, maxBytes?: number): Promise<Tree> {
  const listing = await git([...ANY_OWNER, 'ls-tree', '-r', '-l', '-z', '--end-of-options', treeish], {
    cwd: repositoryDir,
    maxBytes,
  });
  const tree: Tree = new Map();
  for (const [, mode = '', id = '', bytes, path = ''] of listing.matchAll(
    /(?<=^|\0)(\d+) blob (\w+) +(\d+)\t([^\0]+)/g,
  )) {
    tree.set(path, { mode, id, bytes: Number(bytes) });
  }
  return tree;
}

/** The content of each entry, in order, from one git process. */
export async function readEntries(repositoryDir: string, entries: TreeEntry[]): Promise<Buffer[]> {
  const contents = await readBlobs(
    repositoryDir,
    entries.map(({ id }) => id),
  );
  return entries.map(({ id }) => contents.get(id) as Buffer);
}
