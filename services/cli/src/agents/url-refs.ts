import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isSameRemote } from '@countersign/repo/addresses';
import { usersGit } from '@countersign/repo/git/work-tree';

/** Options of `git rev-list` for the refs here whose commits a URL has too. */
export interface UrlRefs {
  /** Those that it is unlikely to have lost since the last fetch. */
  lasting: string[];
  all: string[];
}

export function folderUrlOf(gitFolder: string): string {
  const folder = basename(gitFolder) === '.git' ? dirname(gitFolder) : gitFolder;
  return folder.startsWith('/') ? folder : pathToFileURL(folder).href;
}

/** With `origin` first, and without the logins that an http address may hold. */
export async function remotesOf(gitFolder: string): Promise<{ name: string; url: string }[]> {
  const lines = (await usersGit(['remote', '--verbose'], gitFolder)).matchAll(/^(.+)\t(.+) \(fetch\)/gm);
  return [...lines]
    .map(([, name = '', url = '']) => ({ name, url: url.replace(/(?<=^https?:\/\/)[^/]*@/, '') }))
    .sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
}

/** A verifier that cannot read a submodule's folder asks its remote, so there are none for one that has no remote. */
export async function refsOfSubmodule(gitFolder: string, readsFolder: boolean): Promise<UrlRefs | undefined> {
  if (!readsFolder && (await remotesOf(gitFolder)).length === 0) return undefined;
  // A shallow submodule was fetched by its commit's id, which leaves no ref.
  const shallow = (await readFile(join(gitFolder, 'shallow'), 'utf8').catch(() => '')).match(/\w+/g) ?? [];
  const all = readsFolder ? ['--all'] : ['--remotes', '--tags', ...shallow];
  return { lasting: all, all };
}

export async function refsAt(gitFolder: string, url: string | undefined): Promise<UrlRefs> {
  if (url === undefined || url === folderUrlOf(gitFolder)) {
    const all = url ? ['--all'] : [];
    return { lasting: all, all };
  }
  const names = (await remotesOf(gitFolder)).filter((remote) => isSameRemote(remote.url, url)).map(({ name }) => name);
  const all = names.map((name) => `--remotes=${name}`);
  // A branch that was merged and deleted stays among a clone's refs, so the default branch alone is relied on. A shallow
  // clone could not send what lies between that and its other branches.
  const asked = [
    'rev-parse',
    '--is-shallow-repository',
    '--revs-only',
    ...names.map((name) => `refs/remotes/${name}/HEAD`),
  ];
  const [isShallow, ...heads] = (await usersGit(asked, gitFolder)).split('\n');
  return { lasting: isShallow === 'true' || heads.length === 0 ? all : heads, all };
}
