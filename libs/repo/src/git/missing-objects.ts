import { hash } from 'node:crypto';
import { ANY_OWNER, git, orNothing, UnusableClone } from './git';
import { findLocal } from './local-repository';
import { objectFormatOf } from './mirror';
import { usersGit } from './work-tree';

const emptyTreeLike = (id: string): string => hash(objectFormatOf(id), 'tree 0\0');

/** Git fetches all that a diff needs at once, and for most other commands one object at a time. */
const fetching = (commit: string): string[] => ['diff', '--shortstat', emptyTreeLike(commit), commit];

export class IncompleteClone extends UnusableClone {
  constructor(gitFolder: string, commits: string[]) {
    super(
      `${gitFolder.replace(/\/\.git$/, '')} is a partial clone that lacks files of ${commits.join(' and ')}, and its remote ` +
        `did not give them. Fetch them there with: ${commits.map((id) => `git ${fetching(id).join(' ')}`).join(' && ')}`,
    );
  }
}

/** The trees and blobs of a commit that a repository lacks. What lies under a missing tree is not among them. */
export async function missingFrom(gitFolder: string, commit: string): Promise<string[]> {
  const list = ['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', '--ignore-missing', commit, '--'];
  return (await git([...ANY_OWNER, ...list], { cwd: gitFolder })).match(/(?<=^\?)\w+/gm) ?? [];
}

/** Has the user's own partial clone fetch the files of a commit. */
export async function fetchMissing(gitFolder: string, commit: string): Promise<void> {
  if (!(await findLocal(gitFolder))?.isPartial || (await missingFrom(gitFolder, commit)).length === 0) return;
  await orNothing(usersGit(fetching(commit), gitFolder));
  if ((await missingFrom(gitFolder, commit)).length > 0) throw new IncompleteClone(gitFolder, [commit]);
}
