import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { folderOf, hostOf } from '../addresses';
import { readConfig, subsectionsWith } from './config';

// A maker may be able to write in a repository on this machine, so its files are read and git is never started in it.

export interface LocalRepository {
  /** The git folder that all of its work trees share. */
  gitFolder: string;
  /** It was cloned with `--filter`, and may lack objects. */
  isPartial: boolean;
  /** The commits whose parents it lacks, one a line. */
  shallow: string;
}

export interface LocalSettings {
  /** Where it was cloned from, and then its other remotes. */
  remotes: string[];
  lfsFolder: string;
  lfsUrl?: string;
}

/** The end of a sentence about a repository whose history is cut off. */
export const SHALLOW = 'is a shallow clone. Fetch its history with: git fetch --unshallow';

const textOf = async (path: string): Promise<string> =>
  (await stat(path).catch(() => undefined))?.isFile() ? (await readFile(path, 'utf8')).trim() : '';

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

const isGitFolder = (folder: string): boolean => existsSync(join(folder, 'HEAD'));

/** A linked work tree and a submodule have a file that says where their git folder is. */
async function gitFolderIn(root: string): Promise<string> {
  const named = /^gitdir: (.+)/.exec(await textOf(join(root, '.git')))?.[1];
  return resolve(root, named ?? '.git');
}

export async function findLocal(address: string): Promise<LocalRepository | undefined> {
  const folder = folderOf(address);
  const own = folder && [await gitFolderIn(folder), folder, `${folder}.git`].find(isGitFolder);
  if (!own) return undefined;
  const gitFolder = resolve(own, await textOf(join(own, 'commondir')));
  const [packs, shallow] = await Promise.all([
    namesIn(join(gitFolder, 'objects/pack')),
    textOf(join(gitFolder, 'shallow')),
  ]);
  return { gitFolder, isPartial: packs.some((name) => name.endsWith('.promisor')), shallow };
}

export async function settingsOf({ gitFolder }: Pick<LocalRepository, 'gitFolder'>): Promise<LocalSettings> {
  const config = await readConfig('--file', join(gitFolder, 'config'));
  const remotes = [...new Set(['origin', ...subsectionsWith(config, 'remote', 'url')])]
    .flatMap((name) => config.get(`remote.${name}.url`) ?? [])
    .map((url) => (hostOf(url) ? url : (folderOf(url) ?? resolve(gitFolder, '..', url))));
  const lfsFolder = resolve(gitFolder, config.get('lfs.storage') ?? 'lfs', 'objects');
  return { remotes, lfsFolder, lfsUrl: config.get('lfs.url') };
}

/** None for a bare repository. The root of a submodule's is known only to the repository that holds it. */
async function workTreesOf({ gitFolder }: LocalRepository): Promise<{ gitFolder: string; root?: string }[]> {
  const linked = (await namesIn(join(gitFolder, 'worktrees'))).map(async (name) => {
    const own = join(gitFolder, 'worktrees', name);
    return { gitFolder: own, root: dirname(resolve(own, await textOf(join(own, 'gitdir')))) };
  });
  const main = { gitFolder, root: basename(gitFolder) === '.git' ? dirname(gitFolder) : undefined };
  return [...(existsSync(join(gitFolder, 'index')) ? [main] : []), ...(await Promise.all(linked))];
}

export const hasWorkTree = async (repository: LocalRepository): Promise<boolean> =>
  (await workTreesOf(repository)).length > 0;

/** The folder at `path` in `parent`, provided that neither `..` nor a link leads it elsewhere. */
export async function folderInside(parent: string, path: string): Promise<string | undefined> {
  const [top, real] = await Promise.all([parent, join(parent, path)].map((each) => realpath(each).catch(() => '')));
  return real && real === `${top}/${path}` ? real : undefined;
}

/** The git folders in which a repository's work trees keep a submodule. */
export async function copiesOfSubmodule(
  repository: LocalRepository,
  { path, name = path }: { path: string; name?: string },
): Promise<string[]> {
  const copies = (await workTreesOf(repository)).flatMap(({ gitFolder, root }) => [
    root && folderInside(root, path).then((folder) => folder && gitFolderIn(folder)),
    folderInside(gitFolder, `modules/${name}`),
  ]);
  return [...new Set(await Promise.all(copies))].flatMap((folder) => (folder && isGitFolder(folder) ? folder : []));
}
