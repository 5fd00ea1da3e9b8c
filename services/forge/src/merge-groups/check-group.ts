import { sentence } from '@countersign/client/markdown';
import type { PullRequestStanding } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import { CHECK_NAME, checkOf } from '../checks/check-of';
import { type Wording, wordingOf } from '../checks/wording';
import type { Check } from '../forges/forge';
import type { Surroundings } from '../pull-requests/followed-pull-request';
import { refusalIn } from '../refusal';

const refused = (why: string): Wording => ({
  state: 'failed',
  title: 'The group cannot be judged',
  advice: [sentence(why)],
});

/** One run has one pool, and no pool's code may run with what another lends. */
export const behindOtherPools = (commit: string): Check =>
  checkOf(
    { name: CHECK_NAME, commit },
    { reference: commit },
    { state: 'running', title: 'Waits for entries of another pool to merge', advice: [] },
  );

function wordingOfGroup(task: Task): Wording {
  const wording = wordingOf({ task, claim: task.claims.length, approvers: [] });
  if (wording.state === 'running' || wording.state === 'passed') return wording;
  // A queue waits for no person, so whatever did not pass leaves it.
  const advice =
    'Each of its pull requests passed alone, so this costs none of them a strike. Merge the branch into yours, and mend what fails.';
  return { ...wording, state: 'failed', advice: task.status === 'rejected' ? [advice] : wording.advice };
}

/** What `check_commit` is asked of a group's commit. */
export interface Combined {
  base: string;
  tasks: string[];
}

/** The members' tasks in order, or why the group cannot be judged. */
export function tasksOf(members: Map<number, PullRequestStanding | undefined>): string[] | string {
  const ids: string[] = [];
  for (const [number, standing] of members) {
    const { task, claim, due, obstacle } = standing ?? {};
    if (due || obstacle || task?.status !== 'verified' || claim !== task.claims.length)
      return `Pull request ${number} is not verified as it is now. ${obstacle ?? ''}`;
    ids.push(task.id);
  }
  return ids;
}

/** Has the members' steps run on a merge group's commit, unless given why not, and answers what to show for it now. */
export async function checkGroup(
  { tasks, publicUrl, place }: Surroundings,
  commit: string,
  combined: Combined | string,
  again: boolean,
): Promise<{ check: Check; task?: Task }> {
  const subject = { name: CHECK_NAME, commit, publicUrl };
  const refuse = (why: string): { check: Check } => ({ check: checkOf(subject, { reference: commit }, refused(why)) });
  if (typeof combined === 'string') return refuse(combined);
  try {
    const task = await tasks.call('check_commit', {
      name: (await place()).repository,
      sha: commit,
      ...combined,
      again,
    });
    return {
      task,
      check: checkOf(subject, { reference: commit, task, claim: task.claims.length }, wordingOfGroup(task)),
    };
  } catch (error) {
    return refuse(refusalIn(error));
  }
}
