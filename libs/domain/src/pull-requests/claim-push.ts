// How a pull request's commit is claimed.
import type { Claim } from '@countersign/contracts/claim';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { isOpen } from '../guards';
import { isLate, submit } from '../rules/claim';
import { link } from '../rules/create-task';
import { succeed } from '../succession';
import { ownTaskFor } from './own-task';
import { makersOf, nameOf } from './people';
import type { Tie } from './tie';

type Says = PullRequestState['says'];

/** The description was read without knowing how many criteria the task has. */
export function saidOf({ acceptance_criteria }: Task, { criteria = [], ...rest }: Says): Says {
  const known = criteria.filter(({ number }) => number <= acceptance_criteria.length);
  return { ...rest, criteria: known.length > 0 ? known : undefined };
}

/**
 * Against a pinned base, a push could undo what the branch has gained since, unseen, and catching up with the branch
 * would be charged for others' work. No other branch is followed, since the author chooses the target.
 */
export const isToFollow = ({ repository }: Task, { into_branch }: PullRequestState): boolean =>
  into_branch && repository?.follow === undefined;

/** The claim of this commit that a named task's maker made in another way. It is judged again in their words. */
export function claimToRepeat({ judged, isOwn }: Tie, { url }: PullRequestState): Claim | undefined {
  const made = judged?.claim.pull_request;
  return !isOwn && (made?.url !== url || made.as_claimed) ? judged?.claim : undefined;
}

function ownTask(decision: Decision, before: Task | undefined, pull: PullRequestState): string {
  const { id, makers } = ownTaskFor(decision, pull, before);
  for (const name of makersOf(decision.registry, pull)) {
    if (!makers.includes(name)) decision.emit('maker.added', id, { name, team: decision.teamOf(name) });
  }
  return id;
}

/** It gains no makers from the commits: an agent often commits under the name of the person who assigned its task. */
function namedTask(decision: Decision, before: Task, pull: PullRequestState): string {
  const id = isOpen(before) ? before.id : decision.newTaskId();
  if (id !== before.id) link(decision, id, succeed(decision, id, before));
  if (isToFollow(before, pull)) decision.emit('branch.followed', id, { branch: pull.target });
  return id;
}

export function claimPush(decision: Decision, tie: Tie, pull: PullRequestState): void {
  const id = tie.isOwn || !tie.task ? ownTask(decision, tie.task, pull) : namedTask(decision, tie.task, pull);
  const { status, claims } = decision.task(id);
  if (status === 'claimed') decision.emit('claim.withdrawn', id, { claim: claims.length });
  const task = decision.task(id);
  const { number, url, draft, title, commit, says } = pull;
  const { verdict, pull_request: before } = tie.judged?.claim ?? {};
  const pull_request = { number, url, draft: draft || undefined, repeat: (verdict && true) ?? before?.repeat };
  const repeated = claimToRepeat(tie, pull);
  if (repeated) {
    const { claimant, summary, kind, late, wrong_tests, criteria, evidence } = repeated;
    const words = { summary, commit, kind, late, wrong_tests, criteria, evidence };
    return submit(decision, task, claimant, { ...words, pull_request: { ...pull_request, as_claimed: true } });
  }
  const words = { summary: title, commit, ...saidOf(task, says), late: says.late ?? isLate(decision, task, says) };
  submit(decision, task, nameOf(decision.registry, pull.author), { ...words, pull_request });
}
