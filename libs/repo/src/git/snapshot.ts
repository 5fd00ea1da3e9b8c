import { existsSync, readFileSync, statSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { orNothing, TIMELESS, UnusableClone } from './git';
import { commitTree, usersGit } from './work-tree';

/** The files of a work tree at one moment, and the commit that was checked out, if there is one yet. */
export interface Snapshot {
  tree: string;
  head?: { commit: string; tree: string };
}

export interface SnapshotOptions {
  /** For git in the work tree itself. A repository inside it keeps its own objects. */
  env?: Record<string, string>;
  /** Answers with those of a repository's untracked files that are not to be stored. */
  leaveOut?(root: string, untracked: string[]): Promise<string[]>;
}

/** Left by running tests, and never the work, also where nobody has ignored them. */
const LITTER = ['node_modules', '__pycache__', '.pytest_cache', '.venv'];
const ALL_BUT_LITTER = ['.', ...LITTER.map((name) => `:(exclude,glob)**/${name}/**`)];
const MARKED =
  /^(.+\/)(?:(?:pyvenv\.cfg|conda-meta\/history|CACHEDIR\.TAG)$|[Ll]ib\/(?:python[\d.]*\/)?site-packages\/)/;
const WORK_TREE = /[\\/]worktrees[\\/][^\\/]+$/;
const ADD_CONFIG = ['safecrlf', 'splitIndex', 'ignoreStat', 'sparseCheckout'].flatMap((name) => [
  '-c',
  `core.${name}=false`,
]);

/**
 * Stores every file that is not ignored, through an index of our own. The user's branch and index are not written, and
 * `assume-unchanged` hides nothing. Keeping `index` between calls spares reading unchanged files.
 */
export async function snapshot(
  root: string,
  index: string,
  { env, leaveOut }: SnapshotOptions = {},
): Promise<Snapshot> {
  const run = (args: string[], input?: string): Promise<string> =>
    usersGit([...ADD_CONFIG, ...args], root, { env: { ...env, GIT_INDEX_FILE: index }, input });
  const [commit, tree] = (await orNothing(run(['rev-parse', 'HEAD', 'HEAD^{tree}'])))?.split('\n') ?? [];
  await run(['read-tree', ...(commit ? ['--reset', commit] : ['--empty'])]);
  const [listing, unchecked] = await Promise.all([
    run(['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', '--', ...ALL_BUT_LITTER]),
    outsideSparseCheckout(root),
  ]);
  const untracked: string[] = listing.match(/(?<=(?:^|\0)\? )[^\0]+/g) ?? [];
  const apart = foldersApart(root, listing, untracked);
  const isWork = (path: string): boolean => !apart.some((folder) => `${path}/`.startsWith(folder));
  const nested = (await nestedRepositories(root, listing)).filter(isWork);
  const left = (await leaveOut?.(root, untracked.filter(isWork))) ?? [];
  const paths = [...ALL_BUT_LITTER, ...[...apart, ...nested, ...left].map((path) => `:(exclude,literal)${path}`)];
  await run(['add', '--all', '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));

  const entries = [...unchecked];
  for (const path of nested) {
    const id = await commitOfFiles(join(root, path), `${index}.nested`, { leaveOut });
    if (id) entries.push(`160000 ${id} 0\t${path}`);
  }
  if (entries.length > 0) await run(['update-index', '-z', '--index-info'], `${entries.join('\0')}\0`);
  // A partial clone lacks the blobs of what it has not checked out.
  return { tree: await run(['write-tree', '--missing-ok']), head: commit && tree ? { commit, tree } : undefined };
}

/**
 * The untracked folders, each with its final slash, that say themselves that they are no part of the work: a virtual
 * environment or a cache, whatever its name, and another work tree.
 */
function foldersApart(root: string, listing: string, untracked: string[]): string[] {
  const isWorkTree = (folder: string): boolean => {
    const link = join(root, folder, '.git');
    return statSync(link, { throwIfNoEntry: false })?.isFile() === true && WORK_TREE.test(readFileSync(link, 'utf8'));
  };
  const folders = untracked.flatMap(
    (path) => MARKED.exec(path)?.[1] ?? (path.endsWith('/') && isWorkTree(path) ? path : []),
  );
  return [...new Set(folders)].filter((folder) => !listing.includes(`\t${folder}`));
}

/** The user's index entries for what a sparse checkout leaves out, which `git add` would take for deleted. */
async function outsideSparseCheckout(root: string): Promise<string[]> {
  if ((await orNothing(usersGit(['config', '--type=bool', 'core.sparseCheckout'], root))) !== 'true') return [];
  const entries = (await usersGit(['ls-files', '-z', '-t', '--stage'], root)).matchAll(
    /(?<=^|\0)S ([^\t]+\t([^\0]+))/g,
  );
  return [...entries].filter(([, , path = '']) => !existsSync(join(root, path))).map(([, entry = '']) => entry);
}

/** The submodules that are checked out, and the untracked folders with a `.git`, which git lists with a final slash. */
async function nestedRepositories(root: string, listing: string): Promise<string[]> {
  const paths: string[] = [];
  for (const [, submodule, other] of listing.matchAll(/(?<=^|\0)(?:. 160000 [^\t]+\t([^\0]+)|\? ([^\0]+)\/(?=\0))/g)) {
    const path = submodule ?? other ?? '';
    const names = await readdir(join(root, path)).catch((): string[] => []);
    if (names.includes('.git')) paths.push(path);
    else if (names.some((name) => !name.startsWith('.') && !LITTER.includes(name))) {
      throw new UnusableClone(
        `${join(root, path)} has files, but is a submodule that is not checked out, so git does not see them. ` +
          'Move them away, and check it out with: git submodule update --init',
      );
    }
  }
  return paths;
}

/**
 * A commit with the files of a nested repository as they are: its HEAD, or one on no branch that is the same for as long
 * as they are. One with neither commits nor files has none.
 */
async function commitOfFiles(root: string, index: string, options: SnapshotOptions): Promise<string | undefined> {
  const ask = ['status', '--porcelain=v2', '--branch', '--untracked-files=normal', '--ignore-submodules=none'];
  const status = await usersGit(['--no-optional-locks', ...ask], root).catch((cause: Error) => {
    throw new UnusableClone(`${root} has a .git that git cannot read. Remove that, or have git ignore the folder.`, {
      cause,
    });
  });
  if (!/^[^#]/m.test(status)) return /^# branch\.oid (\w+)/m.exec(status)?.[1];
  const { tree, head } = await snapshot(root, index, options).finally(() => rm(index, { force: true }));
  if (tree === head?.tree) return head.commit;
  return commitTree(root, tree, head ? [head.commit] : [], 'What is not committed', TIMELESS);
}
