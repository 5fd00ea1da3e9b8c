import { statSync } from 'node:fs';
import { GitError } from '@countersign/repo/git/git';
import { SHALLOW } from '@countersign/repo/git/local-repository';
import { usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from './errors';

/** The folder with the objects of the repository that --repo names, be that a work tree, a folder in one, or bare. */
export async function gitFolderOf(repo: string): Promise<string> {
  if (!statSync(repo, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${repo} is not a folder. Give --repo the path of a git repository.`);
  }
  return (await ask(repo, ['rev-parse', '--path-format=absolute', '--git-common-dir'])) ?? repo;
}

/** Git's answer, or undefined when it exits with 1, which is how it says "there is none". */
const ask = (repo: string, args: string[]): Promise<string | undefined> =>
  usersGit(args, repo).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    if (error.exitCode === 1) return undefined;
    throw new UsageError(`git cannot read ${repo}: ${error.message.replace(/^fatal: /, '')}`, { cause: error });
  });

export async function commitId(repo: string, option: string, revision: string): Promise<string> {
  const id = await ask(repo, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]);
  if (id) return id;
  const isShallow = (await ask(repo, ['rev-parse', '--is-shallow-repository'])) === 'true';
  const advice = isShallow ? `That ${SHALLOW}` : 'Check the spelling, or commit or fetch it first.';
  throw new UsageError(`${option} ${revision} names no commit in ${repo}. ${advice}`);
}

/** A base that has moved on would make its own later work look like the head's. */
export async function forkPoint(repo: string, base: string, headId: string): Promise<string> {
  const baseId = await commitId(repo, '--base', base);
  return (await ask(repo, ['merge-base', baseId, headId])) ?? baseId;
}

/** A first commit has none. One whose parent a shallow clone lacks is an error. */
export async function parentOf(repo: string, headId: string): Promise<string | undefined> {
  const [header = ''] = (await usersGit(['cat-file', 'commit', headId], repo)).split('\n\n');
  const parent = /^parent (\w+)$/m.exec(header)?.[1];
  return parent && commitId(repo, 'The parent', parent);
}
