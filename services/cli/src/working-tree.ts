import { orNothing } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from './errors';

const SHOWN = 10;

export const findCommit = (revision: string, cwd: string): Promise<string | undefined> =>
  orNothing(usersGit(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`], cwd));

/** Undefined unless the repository at `cwd` has a commit with this full id. */
export const findTree = (commit: string, cwd: string): Promise<string | undefined> =>
  orNothing(usersGit(['rev-parse', '--quiet', '--verify', `${commit}^{commit}^{tree}`], cwd));

/** A full id is taken as it is, since the commit may exist only where the verifier fetches from. */
export async function commitId(revision: string, cwd: string): Promise<string> {
  const id = /^[0-9a-f]{40}$/i.test(revision) ? revision : await findCommit(revision, cwd);
  if (id) return id;
  throw new UsageError(`${revision} names no commit in ${cwd}. Run this in the repository, or give a full commit id.`);
}

/** HEAD, provided that it is all of the work: the verifier sees nothing that is not committed. */
export async function cleanHead(cwd: string): Promise<string> {
  const head = await commitId('HEAD', cwd);
  const status = await usersGit(
    ['-c', 'core.quotePath=false', 'status', '--porcelain', '--untracked-files=normal'],
    cwd,
  );
  if (status === '') return head;
  const lines = status.split('\n');
  const shown = [...lines.slice(0, SHOWN), ...(lines.length > SHOWN ? [`and ${lines.length - SHOWN} more`] : [])];
  throw new UsageError(
    `The working tree has changes that the verifier would not see. Commit them first:\n${shown.join('\n')}`,
  );
}
