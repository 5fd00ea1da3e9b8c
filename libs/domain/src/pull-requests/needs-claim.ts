// When a pull request's commit is to be claimed, and what keeps it from that.
import { canonicalJson } from '@countersign/contracts/canonical-json';
import type { Claim } from '@countersign/contracts/claim';
import type { PullRequestState } from '@countersign/contracts/operations/forge';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from '../decision';
import { isOpen } from '../guards';
import { whyNotPool, whyNotRun } from '../pools';
import { requireClaimable } from '../rules/claim';
import { hardSteps } from '../steps';
import { claimToRepeat, isToFollow, saidOf } from './claim-push';
import { contractOf, isOutdated, wasClosed } from './own-task';
import { whyNotTheirs } from './people';
import { hasLanded, referenceOf, type Tie } from './tie';

function saysOtherwise(task: Task, claim: Claim, { says }: PullRequestState): boolean {
  if (claim.pull_request?.as_claimed) return false;
  const words = ({ kind, wrong_tests, criteria }: typeof says): string =>
    canonicalJson({ kind, wrong_tests, criteria });
  return words(saidOf(task, says)) !== words(claim) || (says.late === true && !claim.late);
}

export function needsClaim({ registry }: Decision, tie: Tie, pull: PullRequestState): boolean {
  const { task, judged, isOwn } = tie;
  if (!task || !judged) return true;
  if (hasLanded(task, pull.target)) return false;
  if (task.status === 'cancelled' && !wasClosed(task)) return false;
  const latest = task.claims.at(-1);
  if (pull.rerun === referenceOf(tie) && latest?.status !== 'open') return true;
  if (isOwn && isOutdated(registry, task, pull)) return true;
  if (latest === judged.claim && latest.status === 'verified' && isToFollow(task, pull)) return true;
  // Someone superseded the task. After a verdict they mean to change the work, and otherwise the contract.
  if (!latest) return isOwn || judged.claim.status !== 'verified';
  // On a named task, a claim that its maker made in another way is left to stand.
  if (latest.pull_request?.url !== pull.url) return isOwn;
  if (latest !== judged.claim || saysOtherwise(task, latest, pull)) return true;
  // A hold is put to people only once the draft is ready.
  if (latest.status === 'awaiting_approval') return latest.pull_request.draft === true && !pull.draft;
  // An escalation or a closing may have voided the claim without a verdict.
  const { conflict, blocked } = latest.result ?? {};
  return wasClosed(task) || (latest.status === 'void' && !conflict && !blocked && isOpen(task));
}

function whyNotOpen({ id, status, escalation, strikes, strike_limit }: Task, isOwn: boolean): string | undefined {
  if (status === 'escalated')
    return `${id} is escalated, and takes no claim until a manager resumes it. ${escalation?.detail}`;
  if (status !== 'cancelled' || (isOwn && strikes < strike_limit)) return undefined;
  return `${id} is cancelled${isOwn ? ', after its last strike' : ''}. An assigner or a manager can supersede it.`;
}

export function whyNotClaimable(decision: Decision, tie: Tie, pull: PullRequestState): string | undefined {
  const { registry } = decision;
  const { task, isOwn } = tie;
  const own = isOwn ? contractOf(registry, pull, task) : undefined;
  if (own && hardSteps(own).length === 0)
    return `The repository ${pull.repository} has no step to judge by. An admin gives it one with \`countersign repo floor ${pull.repository} --require-test\`.`;
  const lacksPool = own ? whyNotPool(registry, own.pool) : task && whyNotRun(registry, task);
  if (lacksPool) return lacksPool;
  if (!task || isOwn) return task && whyNotOpen(task, true);
  const repeated = claimToRepeat(tie, pull);
  const refusal = (repeated ? undefined : whyNotTheirs(registry, task, pull.author)) ?? whyNotOpen(task, false);
  if (refusal || repeated?.status === 'verified') return refusal;
  try {
    requireClaimable(decision, task, repeated ?? { summary: pull.title, commit: pull.commit });
    return undefined;
  } catch (error) {
    if (error instanceof Problem) return error.message;
    throw error;
  }
}
