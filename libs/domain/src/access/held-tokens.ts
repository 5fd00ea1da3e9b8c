// What a token that is held to one task can call. An operation that is not about a task is closed unless it is listed here.
import type { Identity } from '@countersign/contracts/actor';
import type { OperationName } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { notFound } from '../decision';
import type { Door } from './admit';

/** Their rules let a held token at nothing but itself. */
const ABOUT_ITSELF: OperationName[] = ['whoami', 'rotate_token', 'revoke_token'];
/** A claim needs the first two. Each is answered in the task's project, and only with what concerns the task. */
const AROUND_ITS_TASK: OperationName[] = ['get_policy', 'list_repositories', 'list_events', 'list_tasks'];
/** They name a task, and show or make others. */
const BEYOND_ITS_TASK: OperationName[] = ['get_lineage', 'accept_proposal'];

export const heldTaskOf = (identity: Identity): string | undefined =>
  identity.kind === 'token' ? identity.held_to : undefined;

export const beyondItsTask = (task: string, what: string): Problem =>
  new Problem('E_FORBIDDEN', `This token is held to the task ${task}, and so cannot ${what}.`);

/** The input as a held token may give it. */
export function holdTo<Input extends object>(task: string, { name, scope }: Door, input: Input): Input {
  const isIn = (names: OperationName[]): boolean => names.includes(name as OperationName);
  if (isIn(ABOUT_ITSELF)) return input;
  const isOpen = scope === 'task' ? !isIn(BEYOND_ITS_TASK) : isIn(AROUND_ITS_TASK);
  if (!isOpen) throw beyondItsTask(task, `call ${name}`);
  const { task_id, stand, related_to } = input as { task_id?: string; stand?: unknown; related_to?: string };
  if (task_id !== undefined && task_id !== task) notFound(`There is no task ${task_id}.`);
  if (scope === 'task' && task_id === undefined) throw beyondItsTask(task, `call ${name} without that task_id`);
  if (stand !== undefined) throw beyondItsTask(task, 'make anything stand for other tasks');
  if (related_to !== undefined) throw beyondItsTask(task, 'list related tasks');
  return name === 'list_events' ? { ...input, task_id: task } : input;
}
