import { hasRole } from '@countersign/contracts/actor';
import type { Release } from '@countersign/contracts/lease';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Status, Task } from '@countersign/contracts/task';
import { type Decision, invalid } from './decision';
import { isMaker, oversees, ownsContract, workedOn } from './standing';

export const BEFORE_CLAIM: Status[] = ['pending', 'assigned', 'accepted', 'in_progress', 'blocked'];
export const OPEN: Status[] = [...BEFORE_CLAIM, 'claimed', 'awaiting_approval', 'escalated'];

export const isOpen = (task: Task): boolean => OPEN.includes(task.status);

const NEXT: Partial<Record<Status, string>> = {
  claimed: 'Wait for the verdict on its claim.',
  awaiting_approval: 'The assigner or a manager must approve or reject it, unless its maker claims again.',
  escalated: 'Only a manager moves it on.',
  rejected: 'To try again, create a task that supersedes it.',
};

export function requireStatus(task: Task, allowed: Status[], action: string): void {
  if (allowed.includes(task.status)) return;
  throw new Problem(
    'E_INVALID_STATE',
    `Cannot ${action} ${task.id}: it is ${task.status}. ${NEXT[task.status] ?? ''}`.trim(),
  );
}

export function refuseToTouchCombination(task: Task | undefined): void {
  if (!task?.combines) return;
  throw new Problem(
    'E_INVALID_STATE',
    `${task.id} only checks a commit that combines other tasks. Nobody works on it, changes it, judges it or builds on it.`,
  );
}

/** Guards a manager against acting on a task whose status has changed since they read it. */
export function requireUnmoved({ id, status, status_since }: Task, seen = status_since): void {
  if (seen === status_since) return;
  throw new Problem('E_INVALID_STATE', `${id} has moved on since you read it, and is ${status}. Read the task again.`);
}

export function requireAssignee({ caller }: Pick<Decision, 'caller'>, task: Task): void {
  if (task.assignee === undefined || task.assignee === caller.name || hasRole(caller, 'admin')) return;
  throw new Problem('E_FORBIDDEN', `${task.id} is assigned to ${task.assignee}, not to ${caller.name}.`);
}

const PARTED: Record<Release['cause'], string> = {
  lapsed: 'Your lease lapsed',
  given_back: 'You gave it back',
  taken_back: 'It was taken back',
};

export const lastReleaseOf = ({ releases }: Task, name: string): (Release & { time: string }) | undefined =>
  releases?.findLast(({ assignee }) => assignee === name);

/** It comes before the check of the status, so that a worker who has lost a task hears so, however far that has got. */
export function refuseFormerHolder({ caller }: Pick<Decision, 'caller'>, task: Task): void {
  const release = task.assignee === caller.name ? undefined : lastReleaseOf(task, caller.name);
  if (!release) return;
  const next =
    task.status === 'pending'
      ? 'Nobody else has it yet: start it again to go on, or take another task.'
      : `It is now ${task.assignee ? `${task.assignee}’s` : task.status}. Stop work on it, and take another task.`;
  throw new Problem(
    'E_RELEASED',
    `${task.id} is no longer yours. ${PARTED[release.cause]} at ${release.time}, at no strike. ${next}`,
  );
}

/** A task that someone took for themselves was open to the caller too, unlike one that its assigner gave to another. */
export function refuseLoserOfRace({ caller }: Decision, { id, assignee, history }: Task): void {
  if (assignee === undefined || assignee === caller.name || hasRole(caller, 'admin')) return;
  if (history.findLast(({ type }) => type === 'task.assigned')?.actor !== assignee) return;
  throw new Problem(
    'E_TAKEN',
    `${assignee} took ${id} first. Call take_task, which hands out the next without a race.`,
  );
}

/** Rule 4. It comes before every other check, so that a maker always hears this reason. */
export function refuseSelfVerification({ caller, registry }: Decision, task: Task): void {
  if (!workedOn(registry, task, caller.name)) return;
  throw new Problem('E_SELF_VERIFY', `${caller.name} worked on ${task.id}, and so cannot judge it. Ask someone else.`);
}

function refuseMaker({ caller, registry }: Decision, task: Task, action: string): void {
  if (!workedOn(registry, task, caller.name)) return;
  throw new Problem(
    'E_CONTRACT_LOCKED',
    `${caller.name} worked on ${task.id}, and so cannot ${action}. Report a blocker instead.`,
  );
}

/** Rule 2. */
export function requireOwner(decision: Decision, task: Task, action: string): void {
  refuseMaker(decision, task, action);
  if (ownsContract(task, decision.caller)) return;
  throw new Problem('E_FORBIDDEN', `Only ${task.assigner}, who assigned ${task.id}, or an admin can ${action}.`);
}

export function requireOverseer(decision: Decision, task: Task, action: string): void {
  refuseMaker(decision, task, action);
  if (oversees(decision.registry, task, decision.caller)) return;
  throw new Problem('E_FORBIDDEN', `Only the assigner of ${task.id}, a manager or an admin can ${action}.`);
}

/** A maker who could hand work to the assigner, a manager or an admin could leave nobody to answer an escalation. */
export function refuseToDisqualify({ caller, registry }: Decision, task: Task, name: string): void {
  const actor = registry.actors.get(name);
  if (!isMaker(task, caller.name) || !actor || !oversees(registry, task, actor)) return;
  throw new Problem(
    'E_CONTRACT_LOCKED',
    `${name} oversees ${task.id}, and one of its makers cannot make them a maker too.`,
  );
}

export function requireWorker({ registry }: Decision, name: string): void {
  const actor = registry.actors.get(name) ?? invalid('/assignee', `there is no actor ${name}`);
  if (!hasRole(actor, 'worker')) invalid('/assignee', `${name} lacks the worker role`);
  if (actor.disabled) invalid('/assignee', `${name} is disabled`);
}

export function requireRoom(items: unknown[] | undefined, what: string): void {
  if ((items?.length ?? 0) >= limits.listItems)
    throw new Problem('E_TOO_LARGE', `A task may hold at most ${limits.listItems} ${what}.`);
}
