// Which tasks are ready, in which order they are handed out, and to whom.
import { FORGE, type Person } from '@countersign/contracts/actor';
import type { Status, Task } from '@countersign/contracts/task';
import type { Decision, State } from './decision';
import { latest } from './edges';
import { stepsOf } from './floor';
import type { Registry } from './registry';
import { isAmong } from './same-steps';
import { isMaker, oversees } from './standing';
import { hardSteps } from './steps';

export const NOT_STARTED: Status[] = ['pending', 'assigned', 'accepted'];

export const isReady = ({ status, waiting_on }: Task): boolean =>
  waiting_on.length === 0 && NOT_STARTED.includes(status);

/** The tasks of one project that are ready, are nobody's, and have all of these labels. */
export interface Queue {
  project: string;
  labels: string[];
}

export const hasLabels = (own: string[] = [], wanted: string[]): boolean =>
  wanted.every((label) => own.includes(label));

export const isIn = ({ project, labels }: Queue, task: Task): boolean =>
  task.status === 'pending' && isReady(task) && task.project === project && hasLabels(task.labels, labels);

export const inQueueOrder = (a: Task, b: Task): number =>
  (b.priority ?? 0) - (a.priority ?? 0) || a.position - b.position;

/** A pull request's author works on its task, and nobody on a combination. */
export const isForWorkers = ({ assigner, combines }: Task): boolean => assigner !== FORGE && combines === undefined;

/** Whether this person has set a term that `create_task` would not let them set on a task of their own. */
function hasSetLockedTerms({ repositories }: Registry, task: Task, name: string): boolean {
  const { verification_steps: steps, accept_disclosures = [], close_on_artifact } = task;
  if (steps.some(({ hidden, author }) => hidden && author === name)) return true;
  if (task.assigner !== name) return false;
  const repository = repositories.get(task.repository?.name ?? '');
  const replacedDefaults =
    repository !== undefined &&
    hardSteps(task).some((step) => !step.of_repository) &&
    stepsOf(repository).some((step) => !isAmong(steps, step));
  return accept_disclosures.length > 0 || close_on_artifact === true || replacedDefaults;
}

/** Whether anyone could still approve the task or answer its escalation, were this person to work on it. */
function keepsAnOverseer(registry: Registry, task: Task, person: Person): boolean {
  if (!oversees(registry, task, person)) return true;
  const after = { ...task, makers: [...task.makers, person.name] };
  return [...registry.actors.values()].some((actor) => oversees(registry, after, actor));
}

/** Whoever takes a task becomes a maker of everything above it too, so each of those must be able to bear it. */
export function mayBeHanded(decision: Decision, task: Task): boolean {
  const { registry, caller } = decision;
  if (!isForWorkers(task)) return false;
  for (let next: Task | undefined = { ...task, assignee: caller.name }; next; next = parentOf(decision, next)) {
    if (isMaker(next, caller.name)) continue;
    if (hasSetLockedTerms(registry, next, caller.name) || !keepsAnOverseer(registry, next, caller)) return false;
  }
  return true;
}

function parentOf(decision: Decision, { id, parent }: Task): Task | undefined {
  const above = parent === undefined ? undefined : latest(decision, parent, '/parent');
  return above?.children.includes(id) ? above : undefined;
}

/** The creation of a task that stands alone says by itself that it is ready, so the shortest life has no further event. */
function hasBecomeReady(task: Task, state: State): boolean {
  if (!isReady(task)) return false;
  if (task.position > state.position)
    return task.plan !== undefined || task.depends_on.length > 0 || task.children.length > 0;
  const before = state.task(task.id) as Task;
  return !isReady(before) || (before.assignee !== undefined && task.assignee === undefined);
}

/** It runs after every rule, so that none can make a task ready in silence. */
export function announceReady(decision: Decision, state: State): void {
  for (const task of decision.changedTasks.values()) {
    if (!hasBecomeReady(task, state)) continue;
    const { assignee, priority, labels } = task;
    decision.emit('task.ready', task.id, { assignee, priority, labels });
  }
}
