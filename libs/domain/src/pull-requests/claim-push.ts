// When a pull request's commit is claimed, and how.
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { Claim } from '@countersign/contracts/claim';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { isOpen } from '../guards';
import { isLate, requireClaimable, submit } from '../rules/claim';
import { link } from '../rules/create-task';
import { hardSteps } from '../steps';
import { succeed } from '../succession';
import { contractOf, ownTaskFor, wasClosed } from './own-task';
import { makersOf, nameOf, whyNotTheirs } from './people';
import { referenceOf, type Tie } from './tie';

type Says = PullRequestState['says'];

/** The description was read without knowing how many criteria the task has. */
function saidOf({ acceptance_criteria }: Task, { criteria = [], ...rest }: Says): Says {
  const known = criteria.filter(({ number }) => number <= acceptance_criteria.length);
  return { ...rest, criteria: known.length > 0 ? known : undefined };
}

function saysOtherwise(task: Task, claim: Claim, pull: PullRequestState): boolean {
  const words = ({ kind, wrong_tests, criteria }: Says): string => canonicalJson({ kind, wrong_tests, criteria });
  return words(saidOf(task, pull.says)) !== words(claim) || (pull.says.late === true && !claim.late);
}

/** On a named task, a claim that someone made in another way is left to stand, unless they ask for a new run. */
export function needsClaim(tie: Tie, pull: PullRequestState, isOwn: boolean): boolean {
  const { task, judged } = tie;
  if (!task || !judged) return true;
  if (task.landed) return false;
  const latest = task.claims.at(-1);
  if (pull.rerun === referenceOf(tie)) return latest?.status !== 'open';
  if (latest?.pull_request?.url !== pull.url) return isOwn;
  if (latest !== judged.claim || saysOtherwise(task, latest, pull)) return true;
  // A hold is put to people only once the draft is ready. An escalation or a closing voided the claim without a verdict.
  if (latest.status === 'awaiting_approval') return latest.pull_request.draft === true && !pull.draft;
  const { conflict, blocked } = latest.result ?? {};
  return wasClosed(task) || (latest.status === 'void' && !conflict && !blocked && isOpen(task));
}

function whyNotOpen({ id, status, escalation, strikes, strike_limit }: Task, isOwn: boolean): string | undefined {
  if (status === 'escalated')
    return `${id} is escalated, and takes no claim until a manager resumes it. ${escalation?.detail}`;
  const mayGoOn = isOwn && strikes < strike_limit;
  return status === 'cancelled' && !mayGoOn
    ? `${id} is cancelled. Its assigner or a manager can supersede it.`
    : undefined;
}

export function whyNotClaimable(
  decision: Decision,
  { task }: Tie,
  pull: PullRequestState,
  isOwn: boolean,
): string | undefined {
  const { registry } = decision;
  if (isOwn && hardSteps(contractOf(registry, pull, task)).length === 0)
    return `The repository ${pull.repository} has no step to judge by. An admin gives it one with \`countersign repo update --require-test\`.`;
  if (!task || wasClosed(task)) return undefined;
  const refusal = (isOwn ? undefined : whyNotTheirs(registry, task, pull.author)) ?? whyNotOpen(task, isOwn);
  if (refusal || isOwn) return refusal;
  try {
    requireClaimable(decision, task, { summary: pull.title, commit: pull.commit });
    return undefined;
  } catch (error) {
    if (error instanceof Problem) return error.message;
    throw error;
  }
}

function openOrSuccessor(decision: Decision, task: Task): Task {
  if (isOpen(task)) return task;
  const id = decision.newTaskId();
  link(decision, id, succeed(decision, id, task));
  return decision.task(id);
}

export function claimPush(decision: Decision, tie: Tie, pull: PullRequestState, isOwn: boolean): void {
  const { registry } = decision;
  const { id, status, claims, makers } =
    isOwn || !tie.task ? ownTaskFor(decision, pull, tie.task) : openOrSuccessor(decision, tie.task);
  if (status === 'claimed') decision.emit('claim.withdrawn', id, { claim: claims.length });
  const claimant = nameOf(registry, pull.author);
  for (const name of makersOf(registry, pull)) {
    if (name !== claimant && !makers.includes(name))
      decision.emit('maker.added', id, { name, team: decision.teamOf(name) });
  }
  const task = decision.task(id);
  const { number, url, draft, title, commit, says } = pull;
  submit(decision, task, claimant, {
    summary: title,
    commit,
    ...saidOf(task, says),
    late: says.late ?? isLate(decision, task, says),
    pull_request: { number, url, draft: draft || undefined, repeat: tie.judged?.claim.verdict && true },
  });
}
