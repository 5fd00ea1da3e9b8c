import type { Claim, RecordedResult } from '@countersign/contracts/claim';
import type { EventData } from '@countersign/contracts/event';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import type { Decision } from './decision';
import { disclosuresOf, unaccepted } from './disclosures';
import { earlierApproval } from './earlier-approval';
import { escalateWaiters, releaseWaiters } from './edges';
import { escalate } from './escalate';
import { isMaker, isOutward } from './standing';

export const STRIKES = 3;
const MISSES = 3;
const NOTES_LENGTH = 4000;

type Judged = Pick<NonNullable<Claim['verdict']>, 'by' | 'notes' | 'criteria'>;

/** The claim that is being judged. `seen` guards a judge against deciding on a later claim or result than they read. */
export function currentClaim(task: Task, seen: { claim?: number; run?: number } = {}): Claim {
  const claim = task.claims.at(-1);
  if (!claim || (seen.claim ?? claim.number) !== claim.number)
    throw new Problem(
      'E_INVALID_STATE',
      `Claim ${seen.claim} is not the open claim on ${task.id}. Read the task again.`,
    );
  if ((seen.run ?? claim.run) !== claim.run) {
    throw new Problem(
      'E_INVALID_STATE',
      `Run ${seen.run} is not the latest check of claim ${claim.number} on ${task.id}. Read the task again.`,
    );
  }
  return claim;
}

/** What every event of a verdict or an approval says of the claim that it is about. */
export function judged(task: Task): Pick<EventData<'claim.verified'>, 'claim' | 'claimant' | 'repository' | 'commit'> {
  const { number, claimant, commit } = currentClaim(task);
  return { claim: number, claimant, repository: task.repository?.name, commit };
}

/** Every verdict in a claim's favour goes through here. */
export function pass(decision: Decision, id: string, verdict: Judged): void {
  const task = decision.task(id);
  if (isMaker(task, verdict.by)) throw new Error(`A rule let ${verdict.by} pass their own claim on ${id}.`);
  const disclosures = disclosuresOf(decision, task);
  const passed = { ...judged(task), ...verdict, disclosures };
  const holding = unaccepted(decision.registry, task, disclosures);
  if (holding.length === 0) decision.emit('claim.verified', id, passed);
  else {
    decision.emit('claim.held', id, { ...passed, held_for: [...new Set(holding.map(({ code }) => code))] });
    const approval = earlierApproval(decision, task, holding);
    if (!approval) return;
    decision.emit('claim.approved', id, { ...judged(task), ...approval });
  }
  releaseWaiters(decision, id);
}

export const closesOnArtifact = (task: Task): boolean =>
  task.close_on_artifact === true &&
  !isMaker(task, task.assigner) &&
  !isOutward(task) &&
  task.verification_steps.length === 0;

/** A strike is for a maker's word that the work is done. The reconciler's claim is not that, nor is a draft or a repeat. */
export const costsStrike = ({ found, pull_request }: Claim): boolean =>
  found === undefined && !pull_request?.draft && !pull_request?.repeat;

/** Rule 6: a rejection names the gap. */
export function gapIn({ reason, findings, steps }: RecordedResult): string {
  const lines = [
    ...(reason ? [reason] : []),
    ...findings
      .filter(({ blocking }) => blocking)
      .map(({ code, path, line, message }) => `${code} at ${path}:${line}: ${message}`),
    ...steps
      .filter(({ status, soft }) => status === 'failed' && !soft)
      .map(({ name, hidden, expected, actual }) =>
        hidden ? `Hidden step ${name} failed.` : `Step ${name} failed. Expected: ${expected}. Actual: ${actual}`,
      ),
  ];
  return lines.join('\n').slice(0, NOTES_LENGTH).toWellFormed() || 'The verifier gave no reason.';
}

export function reject(decision: Decision, id: string, verdict: Judged): void {
  const task = decision.task(id);
  decision.emit('claim.rejected', id, { ...judged(task), ...verdict, strike: costsStrike(currentClaim(task)) });
  afterRejection(decision, id);
}

/** Rules 6 and 7. */
export function afterRejection(decision: Decision, id: string): void {
  const task = decision.task(id);
  if (!costsStrike(currentClaim(task))) {
    if ((task.misses ?? 0) >= MISSES)
      escalate(decision, id, 'misses', `${MISSES} claims that the reconciler filed did not hold.`);
  } else if (task.strikes >= task.strike_limit) {
    escalate(decision, id, 'strikes', `${task.strikes} claims that it was done were rejected.`);
  } else if (task.on_rejection === 'close') {
    decision.emit('task.rejected', id, {});
    escalateWaiters(decision, id);
  }
}
