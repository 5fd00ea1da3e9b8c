import { sentence } from '@countersign/client/markdown';
import type { Task } from '@countersign/contracts/task';
import { checkOf } from '../checks/check-of';
import { type Wording, wordingOf } from '../checks/wording';
import type { Check, MergeGroup } from '../forges/forge';
import type { FollowedPullRequest, Surroundings } from '../pull-requests/followed-pull-request';
import { refusalIn } from '../refusal';

const refused = (why: string): Wording => ({
  state: 'failed',
  title: 'The group cannot be judged',
  advice: [sentence(why)],
});

function wordingOfGroup(task: Task): Wording {
  const wording = wordingOf({ task, claim: task.claims.length, approvers: [] });
  if (wording.state === 'running' || wording.state === 'passed') return wording;
  // A queue waits for no person, so whatever did not pass leaves it.
  const advice =
    'Each of its pull requests passed alone, so this costs none of them a strike. Merge the branch into yours, and mend what fails.';
  return { ...wording, state: 'failed', advice: task.status === 'rejected' ? [advice] : wording.advice };
}

/** Has the members' steps run on a merge group's commit, and answers what to show for it now. */
export async function checkGroup(
  { tasks, publicUrl, place }: Surroundings,
  { commit, base }: MergeGroup,
  members: Map<number, FollowedPullRequest>,
  again: boolean,
): Promise<{ check: Check; task?: Task }> {
  const subject = { name: 'countersign', commit, publicUrl };
  const refuse = (why: string): { check: Check } => ({ check: checkOf(subject, { reference: commit }, refused(why)) });
  const ids: string[] = [];
  for (const [number, member] of members) {
    const { task, claim, due, obstacle } = (await member.peek()) ?? {};
    if (due || obstacle || task?.status !== 'verified' || claim !== task.claims.length)
      return refuse(`Pull request ${number} is not verified as it is now. ${obstacle ?? ''}`);
    ids.push(task.id);
  }
  try {
    const task = await tasks.call('check_commit', {
      name: (await place()).repository,
      sha: commit,
      base,
      tasks: ids,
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
