// Which task a pull request belongs to, and which claim is that of its commit.
import { FORGE } from '@countersign/contracts/actor';
import type { Claim } from '@countersign/contracts/claim';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { firstIdOf } from './own-task';

export interface Tie {
  /** The task is made for the pull request, and is not one that it names. */
  isOwn: boolean;
  /** The latest of the tasks that supersede each other. Absent before a pull request's own task is made. */
  task?: Task;
  /** The latest claim of the pull request's commit, in any of them. */
  judged?: { task: Task; claim: Claim };
}

/** Work that landed on another branch is still to be judged for this one. */
export const hasLanded = ({ landed, reverted }: Task, target: string): boolean =>
  landed?.branch === target && !reverted;

function tieFrom(
  decision: Decision,
  first: Task | undefined,
  { repository, commit, target }: PullRequestState,
): Omit<Tie, 'isOwn'> {
  const tie: Omit<Tie, 'isOwn'> = {};
  for (let task = first; task; task = task.superseded_by ? decision.task(task.superseded_by) : undefined) {
    const claim = task.claims.findLast((each) => each.commit === commit);
    tie.task = task;
    if (claim && task.repository?.name === repository) tie.judged = { task, claim };
    // What follows work that has landed is other work.
    if (claim && hasLanded(task, target)) break;
  }
  return tie;
}

export const ownTie = (decision: Decision, pull: PullRequestState): Tie => ({
  isOwn: true,
  ...tieFrom(decision, decision.findTask(firstIdOf(decision, pull)), pull),
});

/** A name is passed over if it is no task that could still be worked on here. An old branch's commits have many such. */
export function namedTie(decision: Decision, pull: PullRequestState): Tie | undefined {
  const { names, repository } = pull;
  decision.expect(names);
  for (const name of names) {
    const tie = tieFrom(decision, decision.findTask(name), pull);
    const { task, judged } = tie;
    if (task?.repository?.name !== repository || task.assigner === FORGE) continue;
    if (judged || !hasLanded(task, pull.target)) return { isOwn: false, ...tie };
  }
  return undefined;
}

export function referenceOf({ task }: Tie): string {
  const claim = task?.claims.at(-1);
  return task ? `${task.id}/${claim?.number ?? 0}.${claim?.run ?? 0}` : 'none';
}
