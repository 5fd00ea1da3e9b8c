import type { Task } from '@countersign/contracts/task';
import { GitError, orNothing } from '@countersign/repo/git/git';
import { MERGER } from '@countersign/repo/git/mirror';
import { Stack, type Store, Unstackable } from '@countersign/repo/git/stack';
import { usersGit } from '@countersign/repo/git/work-tree';
import { findCommit } from './working-tree';

export const FETCH = ['fetch', '--quiet', '--no-tags', '--'];

/** Whether the clone has a commit, be it only once it is fetched from `url`. */
export const obtainIn = async (clone: string, commit: string, url?: string): Promise<boolean> =>
  (await findCommit(commit, clone)) !== undefined ||
  (url !== undefined && (await orNothing(usersGit([...FETCH, url, commit], clone))) !== undefined);

/** Puts the work that a task builds on onto `start`, just as the verifier does. It moves no ref. */
export function stackIn(
  clone: string,
  { builds_on = [], repository }: Task,
  start: string,
  { url, claimed }: { url?: string; claimed?: string },
): Promise<Stack> {
  const store: Store = {
    git: (args, input) => usersGit(args, clone, { input, env: MERGER }),
    obtain: (commit) => obtainIn(clone, commit, url),
  };
  return new Stack(store, start, repository?.follow ?? `the base ${start}`).build(builds_on, claimed);
}

/** What a commit adds to the work that it builds on. Undefined where this clone cannot tell. */
export async function ownChange(
  clone: string,
  task: Task,
  start: string,
  claimed: string,
): Promise<{ base: string; head: string } | undefined> {
  try {
    const stack = await stackIn(clone, task, start, { claimed });
    const joined = await stack.join(claimed);
    return 'merged' in joined ? { base: stack.top, head: joined.merged } : undefined;
  } catch (error) {
    if (error instanceof Unstackable || error instanceof GitError) return undefined;
    throw error;
  }
}
