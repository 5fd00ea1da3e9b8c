import type { SubmittedClaim } from '@countersign/contracts/claim';
import type { Finding } from '@countersign/contracts/finding';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { whyIncomplete } from '@countersign/work-gate/completeness';
import { gateRunsOf } from '@countersign/work-gate/gate-runs';
import { checkClaimedCriteria } from '../criteria';
import type { Decision } from '../decision';
import { requireVerified, shareMakers } from '../edges';
import { escalate } from '../escalate';
import { applyFloor } from '../floor';
import { BEFORE_CLAIM, lastReleaseOf, refuseFormerHolder, requireAssignee, requireStatus } from '../guards';
import { triesAtTheWork } from '../lineage';
import { requireRunnable } from '../pools';
import { lacksSteps, needsCommit } from '../steps';
import { takeOn } from './work';

const REFUSALS = 10;
/** Enough to act on, and few enough to fit an event. The caller's answer has them all. */
const FINDINGS_RECORDED = 40;

type Contents = Pick<
  SubmittedClaim,
  'summary' | 'commit' | 'bundle' | 'kind' | 'wrong_tests' | 'criteria' | 'evidence' | 'found' | 'closes'
>;

/** `findings` are what the gates made of the summary and the evidence. */
export type NewClaim = Omit<Contents, 'found' | 'closes'> & { task_id: string; findings: Finding[] };

export function claimDone(decision: Decision, { task_id, findings, ...contents }: NewClaim): Task | Problem {
  const task = decision.task(task_id);
  if (task.status !== 'pending') refuseFormerHolder(decision, task);
  const isDeferred = task.status === 'claimed' && task.claims.at(-1)?.deferred !== undefined;
  if (!isDeferred) requireStatus(task, [...BEFORE_CLAIM, 'awaiting_approval'], 'claim');
  requireAssignee(decision, task);
  if (task.status === 'awaiting_approval') requireRoomToReplace(task);
  if (isDeferred) requireRoomToDefer(task);
  requireClaimable(decision, task, contents);
  if (contents.criteria) checkClaimedCriteria(contents.criteria, task.acceptance_criteria);
  if (findings.some((finding) => finding.blocking)) return refuse(decision, task, findings, contents.commit);
  if (lastReleaseOf(task, decision.caller.name)) takeOn(decision, task);
  submit(decision, task, decision.caller.name, {
    ...contents,
    late: isLate(decision, task, contents),
    findings: findings.length > 0 ? findings.slice(0, FINDINGS_RECORDED) : undefined,
  });
  return decision.task(task_id);
}

/** Claiming again from a hold costs no strike, so nothing else would end an agent's loop. */
function requireRoomToReplace({ id, claims }: Task): void {
  if (claims.filter(({ replaced }) => replaced).length < limits.replacedClaims) return;
  throw new Problem(
    'E_INVALID_STATE',
    `${limits.replacedClaims} held claims on ${id} were replaced already. Wait for the assigner or a manager to decide on this one.`,
  );
}

/** Nor does claiming again on a red branch. */
function requireRoomToDefer({ id, claims }: Task): void {
  if (claims.filter(({ deferred }) => deferred).length <= limits.replacedClaims) return;
  throw new Problem(
    'E_INVALID_STATE',
    `${limits.replacedClaims} claims on ${id} that waited for a red branch were replaced already. This one is judged once the branch is mended.`,
  );
}

/** Whether a claim that was not called a refactor has been held or rejected since the work was last verified. */
function wasSentBack(decision: Decision, task: Task): boolean {
  const claims = triesAtTheWork(decision, task).flatMap(({ claims }) => claims);
  return claims
    .slice(claims.findLastIndex(({ status }) => status === 'verified') + 1)
    .some(({ kind, verdict }) => kind !== 'refactor' && verdict !== undefined);
}

export const isLate = (decision: Decision, task: Task, { kind }: Pick<Contents, 'kind'>): true | undefined =>
  (kind === 'refactor' && wasSentBack(decision, task)) || undefined;

/** Rules 3, 5 and 10, which hold whoever files the claim. */
export function requireClaimable(
  { registry, now, caller }: Decision,
  task: Task,
  { commit, evidence = [] }: Contents,
): void {
  requireVerified(task, task.waiting_on);
  if (lacksSteps(registry, task)) {
    throw new Problem(
      'E_STEPS_REQUIRED',
      `${task.id} has no hard verification step. Add one that shows the work is done, then claim.`,
    );
  }
  requireRunnable(registry, task);
  const given = ['summary', ...(commit ? ['commit'] : []), ...evidence.map(({ kind }) => kind)];
  const missing = [...(needsCommit(task) ? ['commit'] : []), ...(task.evidence_required ?? [])].filter(
    (kind) => !given.includes(kind),
  );
  if (missing.length > 0)
    throw new Problem('E_EVIDENCE_REQUIRED', `A claim on ${task.id} needs: ${[...new Set(missing)].join(', ')}.`);
  if (task.work_gate !== 'required') return;
  const gap = whyIncomplete(gateRunsOf({ ...task, assignee: task.assignee ?? caller.name }), now);
  if (gap) throw new Problem('E_WORK_GATE_INCOMPLETE', gap);
}

export function submit(
  decision: Decision,
  task: Task,
  claimant: string,
  contents: Contents & Pick<SubmittedClaim, 'findings' | 'late' | 'pull_request'>,
): void {
  applyFloor(decision, task);
  decision.emit('claim.submitted', task.id, {
    claim: task.claims.length + 1,
    claimant,
    team: decision.teamOf(claimant),
    ...contents,
  });
  shareMakers(decision, task.id);
}

/** Rule 9. A held claim already waits for a person, and an escalation would void it. */
function refuse(decision: Decision, task: Task, findings: Finding[], commit?: string): Problem {
  const blocking = findings.filter((finding) => finding.blocking);
  decision.emit('claim.refused', task.id, { findings: blocking.slice(0, FINDINGS_RECORDED), commit });
  const codes = [...new Set(blocking.map(({ code }) => code))].join(', ');
  const escalates = task.status !== 'awaiting_approval' && (task.refusals ?? 0) + 1 >= REFUSALS;
  if (escalates)
    escalate(decision, task.id, 'refusals', `The gates refused ${REFUSALS} claims in a row, the last for ${codes}.`);
  const next = escalates
    ? 'The task is now escalated to a manager.'
    : 'Fix each finding and claim again. This cost no strike.';
  return new Problem('E_GATE_REFUSED', `The claim was refused for ${codes}. ${next}`, { findings });
}
