import { authorship, git, gitBytes, type GitOptions, orNothing } from './git';

export interface WorkTree {
  root: string;
  /** The git folder that all of a repository's work trees share. */
  gitFolder: string;
}

const asUser = (cwd: string, options: GitOptions): GitOptions => ({
  ...options,
  cwd,
  env: {
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: undefined,
    GIT_NO_LAZY_FETCH: undefined,
    ...process.env,
    ...options.env,
  },
});

/** Copilot forbids git to run inside a git folder. Ours come from `findWorkTree`, which heeds that setting. */
const ANYWHERE = ['-c', 'safe.bareRepository=all'];

/** In the user's own repository, their ignore rules, line-ending settings and credentials apply. */
export const usersGit = (args: string[], cwd: string, options: GitOptions = {}): Promise<string> =>
  git([...ANYWHERE, ...args], asUser(cwd, options));

export const usersGitBytes = (args: string[], cwd: string, options: GitOptions): Promise<Buffer> =>
  gitBytes([...ANYWHERE, ...args], asUser(cwd, options));

export async function findWorkTree(folder: string): Promise<WorkTree | undefined> {
  const question = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const [root, gitFolder] = (await orNothing(git(question, asUser(folder, {}))))?.split('\n') ?? [];
  return root && gitFolder ? { root, gitFolder } : undefined;
}

/** A commit on no branch. */
export const commitTree = (root: string, tree: string, parents: string[], message: string, env = {}): Promise<string> =>
  usersGit(['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree], root, {
    env: { ...authorship('snapshot'), ...env },
    input: message.replaceAll('\0', ''),
  });

/** The tree that holds both commits' changes, or nothing when they conflict. */
const mergedTree = (root: string, one: string, other: string, env = {}): Promise<string | undefined> =>
  orNothing(usersGit(['merge-tree', '--write-tree', '--no-messages', one, other], root, { env }));

/** Makes the change between the trees `from` and `to` on the tree `onto`, unless they conflict. */
export async function replay(
  root: string,
  from: string,
  to: string,
  onto: string,
  env = {},
): Promise<string | undefined> {
  const fork = await commitTree(root, from, [], 'Before', env);
  const side = (tree: string): Promise<string> => commitTree(root, tree, [fork], 'After', env);
  return mergedTree(root, await side(onto), await side(to), env);
}
