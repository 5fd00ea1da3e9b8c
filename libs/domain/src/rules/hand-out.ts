import { type Caller, hasRole, sees } from '@countersign/contracts/actor';
import { DEFAULT_LEASE_SECONDS, type Release } from '@countersign/contracts/lease';
import { limits } from '@countersign/contracts/limits';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { holderOf } from '../access/holder';
import { type Context, Decision, type State } from '../decision';
import { escalate } from '../escalate';
import { refuseFormerHolder, requireOverseer, requireStatus, requireUnmoved } from '../guards';
import { inQueueOrder, isForWorkers, mayBeHanded } from '../queue';
import { assignTo } from './work';

/** Nothing else would end the rounds of a task that kills each of its workers, or that each gives back. */
const RELEASES = 10;

export interface NoTask {
  /** The queue has tasks, but none for this caller. */
  passed_over: boolean;
}

export function takeTask(
  decision: Decision,
  { labels = [], lease = DEFAULT_LEASE_SECONDS }: Pick<Parsed<'take_task'>, 'labels' | 'lease'>,
): Task | NoTask {
  const next = nextTask(decision, labels);
  if (!('id' in next)) return next;
  assignTo(decision, next.id, decision.caller.name, lease);
  decision.emit('task.started', next.id, {});
  return decision.task(next.id);
}

function nextTask(decision: Decision, labels: string[]): Task | NoTask {
  let passedOver = 0;
  for (const task of decision.queued(labels)) {
    if (mayBeHanded(decision, task)) return task;
    // Every other command waits while this one looks.
    if (++passedOver === limits.tasksPassedOver) break;
  }
  return { passed_over: passedOver > 0 };
}

/** A command is decided in one project. For a worker in several, that is the one whose next task comes first. */
export function whereToTake(state: State, context: Context, labels: string[]): Caller {
  const { caller } = context;
  const holder = holderOf(state.installation, caller);
  const callers = holder.projects
    .map((project) => ({ ...caller, project, roles: holder.rolesIn(project) }))
    .filter((there) => sees(caller.sight, there.project) && hasRole(there, 'worker'));
  if (callers.length < 2) return callers[0] ?? caller;
  const offers = callers.map((there) => ({
    there,
    next: nextTask(new Decision(state, { ...context, caller: there }), labels),
  }));
  const [best] = offers
    .flatMap(({ there, next }) => ('id' in next ? { there, next } : []))
    .sort((a, b) => inQueueOrder(a.next, b.next));
  return (best ?? offers.find(({ next }) => (next as NoTask).passed_over))?.there ?? (callers[0] as Caller);
}

export function releaseTask(decision: Decision, { task_id, reason, status_since }: Parsed<'release_task'>): Task {
  const task = decision.task(task_id);
  const isOwn = task.assignee === decision.caller.name;
  refuseFormerHolder(decision, task);
  if (!isOwn) requireOverseer(decision, task, 'take it from its worker');
  requireStatus(task, ['assigned', 'accepted', 'in_progress', 'blocked'], 'release');
  requireUnmoved(task, status_since);
  if (!isForWorkers(task))
    throw new Problem('E_INVALID_STATE', `${task_id} belongs to a pull request, and goes to no other worker.`);
  release(decision, task, { cause: isOwn ? 'given_back' : 'taken_back', reason });
  return decision.task(task_id);
}

export function lapseLease(decision: Decision, { task_id, expires_at }: Parsed<'lapse_lease'>): void {
  const task = decision.task(task_id);
  if (task.lease?.expires_at === expires_at) release(decision, task, { cause: 'lapsed' });
}

function release(decision: Decision, { id, assignee, lease }: Task, why: Pick<Release, 'cause' | 'reason'>): void {
  decision.emit('task.released', id, { assignee: assignee as string, ...why, lease: lease?.seconds });
  if (why.cause === 'taken_back') return;
  const { releases = [] } = decision.task(id);
  const count = (cause: Release['cause']): number => releases.filter((each) => each.cause === cause).length;
  const [lapsed, givenBack] = [count('lapsed'), count('given_back')];
  if ((lapsed + givenBack) % RELEASES !== 0) return;
  const said = releases.findLast(({ reason }) => reason);
  const detail = `No worker keeps it. Leases that lapsed: ${lapsed}. Times given back: ${givenBack}.`;
  escalate(decision, id, 'releases', said ? `${detail} The last reason: ${said.reason}` : detail);
}
