import { existsSync, readFileSync, statSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { orNothing, TIMELESS, UnusableClone } from './git';
import { commitTree, usersGit } from './work-tree';

/** The files of a work tree at one moment, and the commit that was checked out, if there is one yet. */
export interface Snapshot {
  tree: string;
  head?: { commit: string; tree: string };
}

/** A repository's files that neither HEAD nor its index has. */
export interface Untracked {
  files: string[];
  /** The files of each folder of dependencies or cache, by its path with a final slash. They are never stored. */
  folders: Map<string, string[]>;
}

/** Where git writes the objects of one repository. */
export interface ObjectStore {
  env: Record<string, string>;
  keep(ids: string[]): Promise<void>;
}

export interface SnapshotOptions {
  /** For every git that reads the files. */
  env?: Record<string, string>;
  /** Without it, each repository keeps its own objects. */
  storeOf?(root: string): Promise<ObjectStore>;
  /** Answers with those of the files that are not to be stored. */
  leaveOut?(root: string, untracked: Untracked): string[];
}

/** Python rewrites these as tests run, so they are never the work, even where someone has committed them. */
const LITTER = ['__pycache__', '.pytest_cache'];
const ALL_BUT_LITTER = ['.', ...LITTER.map((name) => `:(exclude,glob)**/${name}/**`)];
const DEPENDENCIES = /(?:^|\/)(?:node_modules|\.venv)\//;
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
export async function snapshot(root: string, index: string, options: SnapshotOptions = {}): Promise<Snapshot> {
  const store = await options.storeOf?.(root);
  const env = { ...options.env, ...store?.env, GIT_INDEX_FILE: index };
  const run = (args: string[], input?: string): Promise<string> =>
    usersGit([...ADD_CONFIG, ...args], root, { env, input });
  const add = (flag: string, paths: string[]): Promise<string> =>
    run(['add', flag, '--pathspec-from-file=-', '--pathspec-file-nul'], paths.join('\0'));
  const [commit, tree] = (await orNothing(run(['rev-parse', 'HEAD', 'HEAD^{tree}'])))?.split('\n') ?? [];
  await run(['read-tree', ...(commit ? ['--reset', commit] : ['--empty'])]);
  const [listing, unchecked, staged] = await Promise.all([
    run(['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', '--', ...ALL_BUT_LITTER]),
    outsideSparseCheckout(root),
    newInIndex(root, commit),
  ]);
  const others = new Set(listing.match(/(?<=(?:^|\0)\? )[^\0]+/g));
  const untracked = [...others].filter((path) => !staged.has(path));
  const workTrees = untracked.filter((path) => path.endsWith('/') && isWorkTree(join(root, path)));
  const folders = foldersApart(untracked, () => [...(listing.match(/(?<=\t)[^\0]+/g) ?? []), ...staged]);
  const apart = new Set([...workTrees, ...[...folders.values()].flat()]);
  const nested = (await nestedRepositories(root, listing)).filter((path) => !apart.has(`${path}/`));
  const left = options.leaveOut?.(root, { files: untracked.filter((path) => !apart.has(path)), folders }) ?? [];
  const excluded = [...workTrees, ...folders.keys(), ...nested, ...left];
  await add('--all', [...ALL_BUT_LITTER, ...excluded.map((path) => `:(exclude,literal)${path}`)]);
  const forced = [...staged].filter((path) => !others.has(path)).map((path) => `:(literal)${path}`);
  if (forced.length > 0) await add('--force', forced);

  const entries = [...unchecked];
  for (const path of nested) {
    const id = await commitOfFiles(join(root, path), `${index}.nested`, options);
    if (id) entries.push(`160000 ${id} 0\t${path}`);
  }
  if (entries.length > 0) await run(['update-index', '-z', '--index-info'], `${entries.join('\0')}\0`);
  // A partial clone lacks the blobs of what it has not checked out.
  const written = await run(['write-tree', '--missing-ok']);
  await store?.keep(commit ? [written, commit] : [written]);
  return { tree: written, head: commit && tree ? { commit, tree } : undefined };
}

/** The files that git was told to add since the last commit. They are part of the work even if it ignores them. */
async function newInIndex(root: string, commit: string | undefined): Promise<Set<string>> {
  const list = commit ? ['diff-index', '--cached', '--name-only', '--diff-filter=A', '-z', commit] : ['ls-files', '-z'];
  const paths = (await usersGit([...list, '--', ...ALL_BUT_LITTER], root)).match(/[^\0]+/g) ?? [];
  const isFile = async (path: string): Promise<boolean> =>
    (await lstat(join(root, path)).catch(() => undefined))?.isDirectory() === false;
  const areFiles = await Promise.all(paths.map(isFile));
  return new Set(paths.filter((_, at) => areFiles[at]));
}

function isWorkTree(folder: string): boolean {
  const link = join(folder, '.git');
  return statSync(link, { throwIfNoEntry: false })?.isFile() === true && WORK_TREE.test(readFileSync(link, 'utf8'));
}

/** Outermost first, each with its final slash. */
const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));

/**
 * Sorts out the files in folders that have nothing tracked, and that are dependencies by their place, or say themselves
 * that they are a virtual environment or a cache.
 */
function foldersApart(untracked: string[], listTracked: () => string[]): Untracked['folders'] {
  const marked = new Set(untracked.flatMap((path) => MARKED.exec(path)?.[1] ?? []));
  const folders: Untracked['folders'] = new Map();
  let tracked: Set<string> | undefined;
  for (const path of untracked) {
    const folder = foldersOf(path)
      .filter((each) => marked.has(each) || DEPENDENCIES.test(each))
      .find((each) => !(tracked ??= new Set(listTracked().flatMap(foldersOf))).has(each));
    if (folder && !folders.get(folder)?.push(path)) folders.set(folder, [path]);
  }
  return folders;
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
    else if (names.some((name) => !name.startsWith('.') && ![...LITTER, 'node_modules'].includes(name))) {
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
  const status = await usersGit(['--no-optional-locks', ...ask], root, { env: options.env }).catch((cause: Error) => {
    throw new UnusableClone(`${root} has a .git that git cannot read. Remove that, or have git ignore the folder.`, {
      cause,
    });
  });
  if (!/^[^#]/m.test(status)) return /^# branch\.oid (\w+)/m.exec(status)?.[1];
  const { tree, head } = await snapshot(root, index, options).finally(() => rm(index, { force: true }));
  if (tree === head?.tree) return head.commit;
  const store = await options.storeOf?.(root);
  const parents = head ? [head.commit] : [];
  const commit = await commitTree(root, tree, parents, 'What is not committed', { ...store?.env, ...TIMELESS });
  await store?.keep([commit]);
  return commit;
}
