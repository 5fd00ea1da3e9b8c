import { z } from 'zod';
import { Labels, NewContract, NewTask } from '../contract';
import { limits } from '../limits';
import { ACTORS, type Operations } from '../operation';
import { onlyProject } from '../project';
import { nonBlank, seconds } from '../scalars';
import { Task } from '../task';
import { aboutTask, next_cursor, paging, status_since, wait } from './fields';

const onTask = { kind: 'command', scope: 'task', output: Task } as const;
const reason = nonBlank(limits.reasonLength);
const proposal = z.int().positive().describe('Its number among the task’s proposals.');

export const assignmentOperations = {
  take_task: {
    summary: 'Take the next task that is ready and nobody’s, by priority and then by age, and start it under a lease.',
    kind: 'command',
    scope: 'projects',
    route: 'POST /v1/assignments',
    status: 201,
    roles: ['worker'],
    input: z.strictObject({
      labels: Labels.optional().describe('Only a task that has all of these.'),
      lease: seconds(limits.leaseSeconds)
        .refine((lease) => lease >= 1, 'must be at least a second')
        .optional()
        .describe('The task goes back after this long without a heartbeat or other work on it. Default: 15m.'),
      wait: wait.describe('Wait up to this many seconds for a task.'),
      project: onlyProject,
    }),
    output: Task.nullable().describe('Null when there is none, which over HTTP is 204.'),
  },
  release_task: {
    ...onTask,
    summary: 'Put a task back in the queue, at no strike. Its worker can, and whoever oversees it.',
    route: 'POST /v1/tasks/{task_id}/release',
    roles: ACTORS,
    input: aboutTask({ reason: reason.optional(), status_since }),
  },
  propose_task: {
    ...onTask,
    summary: 'Propose a follow-up to a task that you worked on. It becomes a task only if an assigner accepts it.',
    route: 'POST /v1/tasks/{task_id}/proposals',
    status: 201,
    roles: ['worker'],
    input: aboutTask(NewContract.shape),
  },
  accept_proposal: {
    ...onTask,
    summary: 'Create the task that was proposed, with yourself as its assigner. The answer is the new task.',
    route: 'POST /v1/tasks/{task_id}/accept-proposal',
    status: 201,
    roles: ['assigner'],
    input: aboutTask({ proposal, ...NewTask.pick({ id: true, assignee: true, priority: true, labels: true }).shape }),
  },
  decline_proposal: {
    ...onTask,
    summary: 'Turn down a proposed follow-up.',
    route: 'POST /v1/tasks/{task_id}/decline-proposal',
    roles: ACTORS,
    input: aboutTask({ proposal, reason: reason.optional() }),
  },
  list_lapsed_leases: {
    summary: 'List the tasks whose leases have run out.',
    kind: 'query',
    scope: 'projects',
    roles: ['service:reconciler'],
    input: z.strictObject({
      cursor: paging.cursor,
      steady: z.number().nonnegative().describe('For how many seconds tasks has answered without an outage.'),
    }),
    output: z.object({ items: z.array(z.object({ task_id: z.string(), expires_at: z.string() })), next_cursor }),
  },
  lapse_lease: {
    summary: 'Put a task back in the queue, unless its lease has been renewed since it was listed.',
    kind: 'command',
    scope: 'task',
    roles: ['service:reconciler'],
    input: aboutTask({ expires_at: z.string() }),
    output: z.object({ acted: z.boolean() }),
  },
} as const satisfies Operations;
