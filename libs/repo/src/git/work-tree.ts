import { authorship, git, GitError, type GitOptions } from './git';

export interface WorkTree {
  root: string;
  /** The git folder that all of a repository's work trees share. */
  gitFolder: string;
}

/** The files of a work tree at one moment, and the commit that was checked out, if there is one yet. */
export interface Snapshot {
  tree: string;
  head?: { commit: string; tree: string };
}

/** Left by running tests, and never the work, also where nobody has ignored them. */
const LITTER = ['node_modules', '__pycache__', '.pytest_cache', '.venv'].map((name) => `:(exclude,glob)**/${name}/**`);
const ADD_CONFIG = ['safecrlf', 'splitIndex', 'ignoreStat'].flatMap((name) => ['-c', `core.${name}=false`]);

/** In the user's own repository, their ignore rules, line-ending settings and credentials apply. */
export const usersGit = (args: string[], cwd: string, options: GitOptions = {}): Promise<string> =>
  git(args, {
    ...options,
    cwd,
    env: { GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined, ...process.env, ...options.env },
  });

/** For a question that git answers by failing. */
export const orNothing = (answer: Promise<string>): Promise<string | undefined> =>
  answer.catch((error: unknown) => {
    if (error instanceof GitError) return undefined;
    throw error;
  });

export async function findWorkTree(folder: string): Promise<WorkTree | undefined> {
  const question = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const [root, gitFolder] = (await orNothing(usersGit(question, folder)))?.split('\n') ?? [];
  return root && gitFolder ? { root, gitFolder } : undefined;
}

/**
 * Stores every file that is not ignored, through an index of our own. The user's branch and index are neither written
 * nor believed, so `assume-unchanged` hides nothing. Keeping `index` between calls spares reading unchanged files.
 */
export async function snapshot(root: string, index: string): Promise<Snapshot> {
  const run = (...args: string[]): Promise<string> =>
    usersGit([...ADD_CONFIG, ...args], root, { env: { GIT_INDEX_FILE: index } });
  const [commit, tree] = (await orNothing(run('rev-parse', 'HEAD', 'HEAD^{tree}')))?.split('\n') ?? [];
  await run('read-tree', ...(commit ? ['--reset', commit] : ['--empty']));
  await run('add', '--all', '--', '.', ...LITTER);
  return { tree: await run('write-tree'), head: commit && tree ? { commit, tree } : undefined };
}

/** A commit on no branch. */
export const commitTree = (root: string, tree: string, parents: string[], message: string): Promise<string> =>
  usersGit(['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree], root, {
    env: authorship('snapshot'),
    input: message.replaceAll('\0', ''),
  });

/** The tree that holds both commits' changes, or nothing when they conflict. */
export const mergedTree = (root: string, one: string, other: string): Promise<string | undefined> =>
  orNothing(usersGit(['merge-tree', '--write-tree', '--no-messages', one, other], root));

/** Makes the change between the trees `from` and `to` on the tree `onto`, unless they conflict. */
export async function replay(root: string, from: string, to: string, onto: string): Promise<string | undefined> {
  const fork = await commitTree(root, from, [], 'Before');
  const side = (tree: string): Promise<string> => commitTree(root, tree, [fork], 'After');
  return mergedTree(root, await side(onto), await side(to));
}
