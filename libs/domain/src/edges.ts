import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { type Decision, invalid } from './decision';
import { escalate } from './escalate';
import { isOpen, refuseToDisqualify, refuseToTouchCombination } from './guards';
import { triesAtTheWork } from './lineage';
import { isMaker } from './standing';

// Rule 10. An edge always points at the latest successor, so a task's own `waiting_on` says whether it may go ahead.

const isDeadEnd = (task: Task): boolean => task.status === 'rejected' || task.status === 'cancelled';

/** The commit of a verified task can land though it was superseded. Nobody need wait for a successor that was given up. */
const hasLandedAnyway = (decision: Decision, task: Task): boolean =>
  isDeadEnd(task) && triesAtTheWork(decision, task).some(({ landed, reverted }) => landed && !reverted);

export function latest(decision: Decision, id: string, pointer: string): Task {
  let task = decision.findTask(id) ?? invalid(pointer, `there is no task ${id}`);
  refuseToTouchCombination(task);
  while (task.superseded_by) task = decision.task(task.superseded_by);
  return task;
}

export function addDependency(decision: Decision, id: string, target: Task): void {
  const met = target.status === 'verified' || hasLandedAnyway(decision, target);
  if (isDeadEnd(target) && !met) invalid('/depends_on', `${target.id} is ${target.status}, and nothing supersedes it`);
  decision.emit('dependency.added', id, { task_id: target.id, child: false, met });
  decision.emit('dependent.added', target.id, { task_id: id });
}

export function addChild(decision: Decision, parentId: string, child: Task): void {
  decision.emit('dependency.added', parentId, { task_id: child.id, child: true, met: false });
  shareMakers(decision, child.id);
}

/** Whoever makes a child is a maker of everything above it. A task that its parent no longer builds on is no child. */
export function shareMakers(decision: Decision, id: string): void {
  const { makers, parent } = decision.task(id);
  if (parent === undefined) return;
  const above = latest(decision, parent, '/parent');
  if (!above.children.includes(id)) return;
  const missing = makers.filter((name) => !isMaker(above, name));
  for (const name of missing) {
    refuseToDisqualify(decision, above, name);
    decision.emit('maker.added', above.id, { name, team: decision.teamOf(name) });
  }
  if (missing.length > 0) shareMakers(decision, above.id);
}

/** The tasks that have an edge to this one. */
export function builtOn(decision: Decision, task: Task): Task[] {
  const parent = task.parent === undefined ? [] : [latest(decision, task.parent, '/parent')];
  const candidates = new Map([...decision.tasks(task.dependents), ...parent].map((other) => [other.id, other]));
  return [...candidates.values()].filter(
    (other) => other.depends_on.includes(task.id) || other.children.includes(task.id),
  );
}

const waitersOn = (decision: Decision, id: string): Task[] =>
  builtOn(decision, decision.task(id)).filter((task) => isOpen(task) && task.waiting_on.includes(id));

export function releaseWaiters(decision: Decision, id: string): void {
  for (const waiter of waitersOn(decision, id)) decision.emit('dependency.met', waiter.id, { task_id: id });
}

const deadEndDetail = ({ id, status }: Task): string =>
  `It waits on ${id}, which is ${status}. Supersede that task, or drop the dependency.`;

export function releaseIfLandedAnyway(decision: Decision, id: string): void {
  const last = latest(decision, id, '/task_id');
  if (!hasLandedAnyway(decision, last)) return;
  const waiters = waitersOn(decision, last.id);
  releaseWaiters(decision, last.id);
  for (const waiter of waiters) resumeIfWayIsClear(decision, waiter.id);
}

export function escalateWaiters(decision: Decision, id: string): void {
  if (decision.task(id).supersedes) releaseIfLandedAnyway(decision, id);
  for (const waiter of waitersOn(decision, id)) {
    if (waiter.status !== 'escalated') escalate(decision, waiter.id, 'dead_end', deadEndDetail(decision.task(id)));
  }
}

/** Gives a successor its predecessor's children, and all that waited on it. */
export function moveEdges(decision: Decision, from: Task, to: string): void {
  decision.expect(from.children);
  for (const child of from.children) {
    const { id: task_id, status } = latest(decision, child, '/supersedes');
    decision.emit('dependency.added', to, { task_id, child: true, met: status === 'verified' });
    shareMakers(decision, task_id);
  }
  const deadEnd = deadEndOf(decision, decision.task(to));
  if (deadEnd) escalate(decision, to, 'dead_end', deadEndDetail(deadEnd));

  for (const waiter of builtOn(decision, from).filter(isOpen)) {
    decision.emit('dependency.dropped', waiter.id, { task_id: from.id, reason: `${to} supersedes it.` });
    if (waiter.depends_on.includes(from.id)) addDependency(decision, waiter.id, decision.task(to));
    if (waiter.children.includes(from.id)) addChild(decision, waiter.id, decision.task(to));
    resumeIfWayIsClear(decision, waiter.id);
    // Only work that was verified can have a claim on top of it. That claim is void, and costs no strike.
    if (waiter.status === 'claimed' || waiter.status === 'awaiting_approval') {
      decision.emit('task.blocked', waiter.id, {
        reason: `${from.id} ${from.regression ? 'has regressed' : 'was superseded'}. Claim again once ${to} is verified.`,
      });
    }
  }
}

export const deadEndOf = (decision: Decision, task: Task): Task | undefined =>
  decision.tasks(task.waiting_on).find(isDeadEnd);

export function resumeIfWayIsClear(decision: Decision, id: string): void {
  const task = decision.task(id);
  if (task.escalation?.reason !== 'dead_end' || deadEndOf(decision, task)) return;
  const { from } = task.escalation;
  const status = from === 'claimed' || from === 'awaiting_approval' ? 'in_progress' : from;
  decision.emit('task.resumed', id, { status, guidance: task.guidance, strike_limit: task.strike_limit });
}

export function requireVerified(task: Task, ids: string[]): void {
  const waiting = ids.filter((id) => task.waiting_on.includes(id));
  if (waiting.length === 0) return;
  const more = waiting.length > 10 ? ` and ${waiting.length - 10} more` : '';
  throw new Problem(
    'E_DEPENDENCY_UNVERIFIED',
    `${task.id} waits on ${waiting.slice(0, 10).join(', ')}${more}, not yet verified.`,
  );
}
