import type { Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import type { GateRun } from '@countersign/contracts/work-gate/gate-run';
import type { Decision } from '../decision';
import { requireVerified, shareMakers } from '../edges';
import {
  BEFORE_CLAIM,
  lastReleaseOf,
  OPEN,
  refuseFormerHolder,
  refuseLoserOfRace,
  refuseToDisqualify,
  requireAssignee,
  requireOverseer,
  requireStatus,
  requireUnmoved,
  requireWorker,
} from '../guards';
import { oversees } from '../standing';

export function assignTo(decision: Decision, id: string, assignee: string, lease?: number): void {
  refuseToDisqualify(decision, decision.task(id), assignee);
  decision.emit('task.assigned', id, { assignee, team: decision.teamOf(assignee), lease });
  shareMakers(decision, id);
}

export function assignTask(decision: Decision, { task_id, assignee, status_since }: Parsed<'assign_task'>): Task {
  const task = decision.task(task_id);
  if (decision.caller.name !== task.assigner) requireOverseer(decision, task, 'assign it');
  requireStatus(task, BEFORE_CLAIM, 'assign');
  requireUnmoved(task, status_since);
  requireWorker(decision, assignee);
  assignTo(decision, task_id, assignee);
  return decision.task(task_id);
}

/** Work on a task that is nobody's makes it the caller's. Whoever comes back to one has the same lease again. */
export function takeOn(decision: Decision, task: Task): void {
  const { name } = decision.caller;
  requireAssignee(decision, task);
  if (task.assignee === undefined) assignTo(decision, task.id, name, lastReleaseOf(task, name)?.lease);
}

function refuseLatecomer(decision: Decision, task: Task): void {
  if (task.status !== 'pending') refuseFormerHolder(decision, task);
  refuseLoserOfRace(decision, task);
}

export function acceptTask(decision: Decision, { task_id }: Parsed<'accept_task'>): Task {
  const task = decision.task(task_id);
  refuseLatecomer(decision, task);
  requireStatus(task, ['pending', 'assigned'], 'accept');
  takeOn(decision, task);
  decision.emit('task.accepted', task_id, {});
  return decision.task(task_id);
}

export function startTask(decision: Decision, { task_id }: Parsed<'start_task'>): Task {
  const task = decision.task(task_id);
  refuseLatecomer(decision, task);
  requireStatus(task, BEFORE_CLAIM, 'start');
  takeOn(decision, task);
  requireVerified(task, task.depends_on);
  if (task.status !== 'in_progress') decision.emit('task.started', task_id, {});
  return decision.task(task_id);
}

export function blockTask(decision: Decision, { task_id, reason }: Parsed<'block_task'>): Task {
  const task = decision.task(task_id);
  refuseFormerHolder(decision, task);
  requireStatus(task, ['assigned', 'accepted', 'in_progress', 'blocked'], 'block');
  requireAssignee(decision, task);
  decision.emit('task.blocked', task_id, { reason });
  return decision.task(task_id);
}

/** Records one run of one of the work gate's reviews. */
export function recordReview(decision: Decision, { task_id, run }: { task_id: string; run: GateRun }): Task {
  const task = decision.task(task_id);
  const { registry, caller } = decision;
  const worker = oversees(registry, task, caller) ? undefined : caller.name;
  if (worker) requireAssignee(decision, task);
  requireStatus(task, OPEN, 'record a review on');
  decision.emit('review.recorded', task_id, { ...run, worker });
  return decision.task(task_id);
}
