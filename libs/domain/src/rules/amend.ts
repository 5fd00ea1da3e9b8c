import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { checkProves } from '../criteria';
import { type Decision, invalid } from '../decision';
import { resumeIfWayIsClear } from '../edges';
import { isOpen, OPEN, requireOwner, requireRoom, requireStatus } from '../guards';
import { currentClaim } from '../judgement';
import { requireRunnable } from '../pools';
import { whyNotRechecked } from '../rechecking';
import { isMaker } from '../standing';
import { lacksSteps, type NewStep, refuseHiddenSteps, signSteps } from '../steps';

// Rule 2: all that can change about a contract, and who can change it.

function amendable(decision: Decision, id: string, action: string): Task {
  const task = decision.task(id);
  requireOwner(decision, task, action);
  requireStatus(task, OPEN, 'amend');
  return task;
}

/** Rule 3: a result under the old contract says nothing about the new one. */
function runAgain(decision: Decision, id: string): Task {
  const task = decision.task(id);
  if (task.status === 'claimed' || task.status === 'awaiting_approval') {
    requireRunnable(decision.registry, task);
    const claim = currentClaim(task);
    decision.emit('run.started', id, { claim: claim.number, run: claim.run + 1, cause: 'amended' });
  }
  return decision.task(id);
}

export function addSteps(decision: Decision, input: { task_id: string; verification_steps: NewStep[] }): Task {
  const task = decision.task(input.task_id);
  const { name } = decision.caller;
  const fillsTheGap = lacksSteps(decision.registry, task) && (name === task.assignee || name === task.assigner);
  if (!fillsTheGap) requireOwner(decision, task, 'add steps');
  if (isMaker(task, name)) refuseHiddenSteps(input.verification_steps);
  requireStatus(task, OPEN, 'amend');
  checkProves(input.verification_steps, task.acceptance_criteria);
  decision.emit('steps.added', task.id, { steps: signSteps(input.verification_steps, name, task.verification_steps) });
  requireRunnable(decision.registry, decision.task(task.id));
  return runAgain(decision, task.id);
}

export function grantWaiver(decision: Decision, { task_id, ...waiver }: Parsed<'grant_waiver'>): Task {
  requireRoom(amendable(decision, task_id, 'waive a finding').waivers, 'waivers');
  decision.emit('waiver.granted', task_id, waiver);
  return runAgain(decision, task_id);
}

/** `forward` is what the repository shows, which is nothing while it is out of reach or lacks one of the commits. */
export function moveBase(decision: Decision, { task_id, ...move }: Parsed<'move_base'> & { forward?: boolean }): Task {
  const { base } =
    amendable(decision, task_id, 'move the base').repository ?? invalid('/base', `${task_id} has no repository`);
  if (move.forward === false && !move.reason)
    invalid('/base', `does not descend from ${base}. A base moves forward; to move it elsewhere, give a reason`);
  decision.emit('base.moved', task_id, move);
  return runAgain(decision, task_id);
}

export function dropDependency(decision: Decision, { task_id, dependency, reason }: Parsed<'drop_dependency'>): Task {
  const { depends_on, children } = amendable(decision, task_id, 'drop a dependency');
  if (![...depends_on, ...children].includes(dependency))
    invalid('/dependency', `${task_id} does not depend on ${dependency}`);
  decision.emit('dependency.dropped', task_id, { task_id: dependency, reason });
  resumeIfWayIsClear(decision, task_id);
  return decision.task(task_id);
}

/** A recheck decides no claim, so this amendment is open to verified work too, and starts no new run. */
export function stopRecheck(decision: Decision, { task_id, reason }: Parsed<'stop_recheck'>): Task {
  const task = decision.task(task_id);
  requireOwner(decision, task, 'stop its recheck');
  const fault = isOpen(task) && task.recheck ? undefined : whyNotRechecked(task);
  if (fault) throw new Problem('E_INVALID_STATE', fault);
  decision.emit('recheck.stopped', task_id, { reason });
  return decision.task(task_id);
}
