import { isDeepStrictEqual } from 'node:util';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { isReleased } from '../branches';
import type { Decision } from '../decision';
import { releaseIfLandedAnyway } from '../edges';
import { escalate } from '../escalate';
import { isOpen } from '../guards';
import { closesOnArtifact, pass } from '../judgement';
import { triesAtTheWork } from '../lineage';
import { openNotice } from '../notices';
import { mayUse, whyNotRun } from '../pools';
import { whyNotRechecked } from '../rechecking';
import { needsRun } from '../steps';
import { lastMark } from '../vouching';
import { requireClaimable, submit } from './claim';
import { beginRecheck } from './recheck';

// The reconciler acts on what it saw a moment ago, so each rule first checks that the task has not moved on.

const isNew = (task: Task, found: string): boolean => !task.evidence_seen?.includes(found);

export function restartRun(decision: Decision, { task_id, claim: number, run }: Parsed<'restart_run'>): void {
  const task = decision.task(task_id);
  const { claims, last_recheck } = task;
  const claim = claims[number - 1];
  if (last_recheck?.running && last_recheck.run === run) return beginRecheck(decision, task, run + 1);
  if (claim?.status !== 'open' || claim.run !== run || claim.result) return;
  if (!mayUse(decision.registry, task.pool)) return giveUpRun(decision, task);
  if (claim.deferred && !isReleased(decision.registry.branches, task)) return;
  const cause = claim.deferred ? 'branch' : claim.inconclusive ? 'retry' : 'lost';
  decision.emit('run.started', task_id, { claim: number, run: run + 1, cause });
}

/** The claim is void, at no strike. Where only a reviewer judges it, it goes on waiting for one. */
function giveUpRun(decision: Decision, task: Task): void {
  const reason = whyNotRun(decision.registry, task);
  if (reason === undefined) return;
  if (task.combines) decision.emit('task.cancelled', task.id, { reason });
  else escalate(decision, task.id, 'inconclusive', reason);
}

export function flagEvidence(decision: Decision, { task_id, found, detail }: Parsed<'flag_evidence'>): void {
  const task = decision.task(task_id);
  if (!isOpen(task) || !isNew(task, found)) return;
  decision.emit('evidence.flagged', task_id, { found });
  openNotice(decision, { kind: 'evidence', task_id, detail });
}

/** Answers whether a claim was filed. Evidence that cannot make a claim by itself goes to a person. */
export function fileClaim(
  decision: Decision,
  { task_id, found, commit }: Parsed<'file_claim'>,
  closes?: true,
): boolean {
  const task = decision.task(task_id);
  if (task.status !== 'blocked' || task.assignee === undefined || !isNew(task, found)) return false;
  const contents = { summary: `The reconciler found ${found}.`, commit, found, closes };
  try {
    requireClaimable(decision, task, contents);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    flagEvidence(decision, {
      task_id,
      found,
      detail: `${contents.summary} It cannot file the claim: ${error.message}`,
    });
    return false;
  }
  submit(decision, task, task.assignee, contents);
  return true;
}

/**
 * Where the contract does not let the artifact close the task, the claim is filed and judged as ever. Where there is a
 * commit, the task closes only once a run has fetched and scanned it.
 */
export function closeOnArtifact(decision: Decision, input: Parsed<'close_on_artifact'>): void {
  const task = decision.task(input.task_id);
  if (fileClaim(decision, input, true) && closesOnArtifact(task) && !needsRun(task))
    pass(decision, task.id, { by: decision.caller.name, notes: `Found ${input.found}.` });
}

export function markAbandoned(decision: Decision, { task_id, last_heartbeat }: Parsed<'mark_abandoned'>): void {
  const { status, status_since, lease } = decision.task(task_id);
  if (status !== 'in_progress' || status_since > last_heartbeat || lease) return;
  decision.emit('task.blocked', task_id, { reason: `Abandoned: no heartbeat since ${last_heartbeat}.` });
}

export function recordLanding(
  decision: Decision,
  { task_id, after, landed, reverted }: Parsed<'record_landing'>,
): void {
  const task = decision.task(task_id);
  if (task.status !== 'verified' || lastMark(task) !== after) return;
  if (!isDeepStrictEqual(task.landed, landed) || (task.reverted && !reverted))
    decision.emit('task.landed', task_id, landed);
  if (reverted && decision.task(task_id).reverted?.commit !== reverted.commit)
    decision.emit('task.reverted', task_id, reverted);
  if (task.superseded_by) releaseIfLandedAnyway(decision, task_id);
  for (const earlier of triesAtTheWork(decision, task).slice(0, -1)) {
    if (!whyNotRechecked(earlier))
      decision.emit('recheck.stopped', earlier.id, { reason: `${task_id} has landed, and supersedes it.` });
  }
}

export function startRecheck(decision: Decision, { task_id, after_run }: Parsed<'start_recheck'>): void {
  const task = decision.task(task_id);
  const { last_recheck, claims } = task;
  if (whyNotRechecked(task) || last_recheck?.running) return;
  if ((last_recheck ?? claims.at(-1))?.run === after_run) beginRecheck(decision, task, after_run + 1);
}
