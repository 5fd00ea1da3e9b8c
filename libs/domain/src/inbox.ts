import { hasRole, type Person } from '@countersign/contracts/actor';
import type { Action } from '@countersign/contracts/inbox';
import { isAnswered, type Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { BEFORE_CLAIM } from './guards';
import { nextRecipients, recipientsOf } from './recipients';
import type { Registry } from './registry';
import { isMaker, isMakersTeammate, mayJudge, needsOutsider, oversees } from './standing';
import { needsRun } from './steps';

export const awaitsReview = (task: Task): boolean =>
  task.status === 'claimed' &&
  task.verify_by !== 'steps' &&
  (!needsRun(task) || task.claims.at(-1)?.result !== undefined);

const mayReview = (registry: Registry, task: Task, caller: Person): boolean =>
  awaitsReview(task) &&
  mayJudge(task, caller) &&
  !isMaker(task, caller.name) &&
  !(registry.policy.team_rule === 'enforce' && needsOutsider(task) && isMakersTeammate(registry, task, caller.name));

/** Nobody is asked about a draft. */
const mayApprove = (registry: Registry, task: Task, caller: Person): boolean =>
  task.status === 'awaiting_approval' && !task.claims.at(-1)?.pull_request?.draft && oversees(registry, task, caller);

/** May read and acknowledge a notice: its recipients and whoever oversees its task, but never a maker. */
export function mayAnswer(registry: Registry, notice: Notice, task: Task | undefined, caller: Person): boolean {
  if (task && isMaker(task, caller.name)) return false;
  return (
    recipientsOf(notice).includes(caller.name) || (task ? oversees(registry, task, caller) : hasRole(caller, 'admin'))
  );
}

/** A notice shows to its first recipients even before it is routed, and to every admin once nobody else is left. */
export function isAddressedTo(registry: Registry, notice: Notice, task: Task | undefined, caller: Person): boolean {
  const last = notice.levels.at(-1);
  if (!last) return nextRecipients(registry, notice, task).includes(caller.name);
  return recipientsOf(notice).includes(caller.name) || (last.recipients.length === 0 && hasRole(caller, 'admin'));
}

export function actionsOnTask(registry: Registry, task: Task, caller: Person): Action[] {
  if (mayReview(registry, task, caller)) return ['verify', 'reject'];
  if (mayApprove(registry, task, caller)) return ['approve', 'reject'];
  return task.status === 'escalated' && oversees(registry, task, caller) ? ['resume', 'reassign', 'cancel'] : [];
}

export const actionsOnNotice = (
  registry: Registry,
  notice: Notice,
  task: Task | undefined,
  caller: Person,
): Action[] => [
  ...(task && !notice.closed_at ? actionsOnTask(registry, task, caller) : []),
  ...(isAnswered(notice) ? [] : (['acknowledge'] as const)),
];

/** May reassign or cancel the task that an open notice calls blocked or late. */
export const maySteer = (registry: Registry, { kind, closed_at }: Notice, task: Task, caller: Person): boolean =>
  (kind === 'blocked' || kind === 'deadline') &&
  !closed_at &&
  BEFORE_CLAIM.includes(task.status) &&
  oversees(registry, task, caller);
