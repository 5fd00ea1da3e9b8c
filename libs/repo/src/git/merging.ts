// Merges without a work tree, which take git 2.39.
import { orNothing } from './git';

/** Runs git in one repository, with an identity for the commits that it makes. */
export type Git = (args: string[], input?: string) => Promise<string>;

/** What one commit, or a series of them, changes. */
export interface Span {
  from: string;
  to: string;
}

export const treeOf = (git: Git, commit: string): Promise<string> => git(['rev-parse', `${commit}^{tree}`]);

/** A commit on no branch. */
export const commitOf = (git: Git, tree: string, parents: string[], message: string): Promise<string> =>
  git(['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), '-m', message, tree]);

/** A commit that the repository lacks is no ancestor. */
export const isAncestor = async (git: Git, commit: string, of: string): Promise<boolean> =>
  (await orNothing(git(['merge-base', '--is-ancestor', commit, of]))) !== undefined;

/** The newest commits that both descend from. */
export const forksOf = async (git: Git, one: string, other: string): Promise<string[]> =>
  (await orNothing(git(['merge-base', '--all', one, other])))?.split('\n') ?? [];

/** The two commits must be related. */
export async function mergeTrees(
  git: Git,
  one: string,
  other: string,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', '--stdin'];
  const [status, tree = '', ...conflicts] = (await git(merge, `${one} ${other}\n`)).split('\0');
  return status === '1' ? { tree } : { conflicts: conflicts.filter(Boolean) };
}

/** One commit with the changes of all, unless they conflict. */
export async function mergeAll(git: Git, [first, ...others]: string[]): Promise<string | undefined> {
  let all = first;
  for (const other of others) {
    const result = await mergeTrees(git, all as string, other);
    if ('conflicts' in result) return undefined;
    all = await commitOf(git, result.tree, [all as string, other], 'Merge');
  }
  return all;
}

/** Makes a change on the files of `onto`, as a cherry-pick does. */
export async function pick(git: Git, onto: string, { from, to }: Span): ReturnType<typeof mergeTrees> {
  // Before git 2.40 a merge cannot be told its base, so both sides are made children of it.
  const child = (commit: string): Promise<string> => commitOf(git, `${commit}^{tree}`, [from], commit);
  return mergeTrees(git, await child(onto), await child(to));
}

/** Whether a commit has the change already: making it once more would alter nothing. */
export async function holds(git: Git, commit: string, change: Span): Promise<boolean> {
  const result = await pick(git, commit, change);
  return 'tree' in result && result.tree === (await treeOf(git, commit));
}
