import { z } from 'zod';
import { Labels, NewTask, Plan } from '../contract';
import { Waiver } from '../finding';
import { Lease } from '../lease';
import { limits } from '../limits';
import { ACTORS, type Operations, READERS } from '../operation';
import { onlyProject } from '../project';
import { Commit, CommitStart, Digest, list, Name, Slug, Text } from '../scalars';
import { Step } from '../step';
import { Landing, Rollup, Status, Task, TaskSummary } from '../task';
import { aboutTask, next_cursor, notice_id, paging, status_since, wait } from './fields';

const work = { kind: 'command', scope: 'task', roles: ['worker'], output: Task } as const;
/** Open to every actor, since a manager may have any role and a maker should hear why they are refused. */
const steer = { kind: 'command', scope: 'task', roles: ACTORS, output: Task } as const;

export const taskOperations = {
  create_task: {
    summary: 'Create a task with the contract that its claims are judged against.',
    kind: 'command',
    route: 'POST /v1/tasks',
    status: 201,
    roles: ['assigner', 'worker'],
    scope: 'project',
    input: NewTask,
    output: Task,
  },
  apply_plan: {
    summary: 'Create all of a plan’s tasks, or none. Tasks that the plan has created before are left as they are.',
    kind: 'command',
    route: 'POST /v1/plans',
    roles: ['assigner'],
    scope: 'project',
    input: Plan,
    output: z.object({ tasks: z.array(z.object({ key: z.string(), id: z.string(), created: z.boolean() })) }),
  },
  get_task: {
    summary: 'Read a task, with its claims, verdicts and history.',
    kind: 'query',
    route: 'GET /v1/tasks/{task_id}',
    roles: READERS,
    scope: 'task',
    input: aboutTask({
      wait: wait.describe('Wait up to this many seconds while the task is `claimed`.'),
      claim: z
        .int()
        .positive()
        .optional()
        .describe('Stop waiting once this claim is decided, even if another follows.'),
    }),
    output: Task,
  },
  list_tasks: {
    summary: 'List tasks, newest first.',
    kind: 'query',
    route: 'GET /v1/tasks',
    roles: READERS,
    scope: 'projects',
    input: z.strictObject({
      project: onlyProject,
      status: Status.optional(),
      landing: Landing.optional().describe('Only verified work that is on its branch, is not yet, or was taken out.'),
      assignee: Name.optional(),
      assigner: Name.optional(),
      pool: Slug.optional(),
      repository: Name.optional(),
      parent: Slug.optional(),
      plan: Slug.optional(),
      text: z
        .string()
        .max(300)
        .optional()
        .describe('Words that the title or id must hold. A long search answers early: go on from `next_cursor`.'),
      commit: CommitStart.optional().describe('Only tasks that this commit was claimed for. Its first digits will do.'),
      related_to: Slug.optional().describe('Only the dependencies, dependents, parent and children of this task.'),
      labels: Labels.optional().describe('Only tasks that have all of these.'),
      ready: z.boolean().optional().describe('Only tasks that are not started and wait on nothing.'),
      ...paging,
    }),
    output: z.object({ tasks: z.array(TaskSummary), next_cursor }),
  },
  get_lineage: {
    summary: 'List the chain of tasks that supersede each other, oldest first.',
    kind: 'query',
    route: 'GET /v1/tasks/{task_id}/lineage',
    roles: READERS,
    scope: 'task',
    input: aboutTask({}),
    output: z.object({ tasks: z.array(TaskSummary) }),
  },
  get_rollup: {
    summary: 'Count a task’s descendants, or a plan’s tasks. Only verified work counts as done.',
    kind: 'query',
    route: 'GET /v1/rollup',
    roles: READERS,
    scope: 'projects',
    input: z.strictObject({ project: onlyProject, parent: Slug.optional(), plan: Slug.optional() }),
    output: Rollup,
  },
  get_artifact: {
    summary: 'Read a log, a diff, a piece of evidence or a hidden step that a task refers to by digest.',
    kind: 'query',
    route: 'GET /v1/tasks/{task_id}/artifacts/{digest}',
    roles: READERS,
    scope: 'task',
    input: aboutTask({ digest: Digest }),
    output: z.object({ digest: z.string(), text: z.string() }),
  },
  assign_task: {
    ...steer,
    summary: 'Give a task to a worker.',
    route: 'POST /v1/tasks/{task_id}/assign',
    input: aboutTask({ assignee: Name, status_since }),
  },
  accept_task: {
    ...work,
    summary: 'Take on a task that is yours or nobody’s.',
    route: 'POST /v1/tasks/{task_id}/accept',
    input: aboutTask({}),
  },
  start_task: {
    ...work,
    summary: 'Start work on a task, or go on after a block.',
    route: 'POST /v1/tasks/{task_id}/start',
    input: aboutTask({}),
  },
  block_task: {
    ...work,
    summary: 'Say what keeps you from finishing. It costs no strike.',
    route: 'POST /v1/tasks/{task_id}/block',
    input: aboutTask({ reason: Text }),
  },
  heartbeat: {
    ...work,
    summary:
      'Say that work goes on, which renews a lease. A task without one is marked as abandoned when its heartbeats stop.',
    route: 'POST /v1/tasks/{task_id}/heartbeat',
    input: aboutTask({}),
    output: z.object({ status: Status, lease: Lease.optional() }),
  },
  add_steps: {
    ...steer,
    summary: 'Add verification steps. A maker can only when the task needs a hard step and has none.',
    route: 'POST /v1/tasks/{task_id}/steps',
    input: aboutTask({ verification_steps: list(Step, limits.steps).min(1) }),
  },
  grant_waiver: {
    ...steer,
    summary: 'Let a gate’s finding pass on this task, with a reason.',
    route: 'POST /v1/tasks/{task_id}/waivers',
    input: aboutTask(Waiver.shape),
  },
  drop_dependency: {
    ...steer,
    summary: 'Stop waiting on a dependency or a child.',
    route: 'POST /v1/tasks/{task_id}/drop-dependency',
    input: aboutTask({ dependency: Slug, reason: Text }),
  },
  move_base: {
    ...steer,
    summary: 'Move forward the commit that claims must descend from.',
    route: 'POST /v1/tasks/{task_id}/base',
    input: aboutTask({
      base: Commit,
      reason: Text.optional().describe('Required when the new base does not descend from the old one.'),
    }),
  },
  stop_recheck: {
    ...steer,
    summary: 'Take `recheck` out of the contract, so that the task’s steps are not run again.',
    route: 'POST /v1/tasks/{task_id}/stop-recheck',
    input: aboutTask({ reason: Text.optional() }),
  },
  cancel_task: {
    ...steer,
    summary: 'End a task without verifying it.',
    route: 'POST /v1/tasks/{task_id}/cancel',
    input: aboutTask({ reason: Text.optional(), status_since }),
  },
  resolve_escalation: {
    ...steer,
    summary: 'Resume or reassign an escalated task, with three more attempts, or cancel it.',
    route: 'POST /v1/tasks/{task_id}/resolution',
    input: aboutTask({
      action: z.enum(['resume', 'reassign', 'cancel']),
      guidance: Text.optional().describe('What the worker should do differently. Required to resume.'),
      assignee: Name.optional().describe('Who takes the task over. Required to reassign.'),
      notice_id: notice_id
        .optional()
        .describe('The notice of the escalation that you looked at. If that one is over, nothing happens.'),
    }),
  },
} as const satisfies Operations;
