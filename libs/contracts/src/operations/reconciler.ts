import { z } from 'zod';
import type { Operations } from '../operation';
import { Commit, Name, nonBlank, Text, Time } from '../scalars';
import { Landed, Reverted, Task } from '../task';
import { aboutTask, next_cursor, paging } from './fields';

/** The reconciler acts on what it saw a moment ago. When the task has moved on since, nothing happens. */
const act = {
  kind: 'command',
  scope: 'task',
  roles: ['service:reconciler'],
  output: z.object({ acted: z.boolean() }),
} as const;
const found = nonBlank(2048).describe('Names one piece of evidence, which is acted on once.');

const look = {
  kind: 'query',
  scope: 'projects',
  roles: ['service:reconciler'],
  input: z.strictObject({ cursor: paging.cursor }),
} as const;
const pageOf = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next_cursor: typeof next_cursor }> =>
  z.object({ items: z.array(item), next_cursor });

const OverdueRun = z.object({
  task_id: z.string(),
  pool: z.string(),
  claim: z.int(),
  run: z.int(),
  inconclusive: z.boolean().describe('Otherwise it has no result yet, and should be in its pool’s queue.'),
});
export type OverdueRun = z.infer<typeof OverdueRun>;

const WatchedTask = Task.pick({
  id: true,
  title: true,
  status: true,
  created_at: true,
  repository: true,
  artifact: true,
  evidence_seen: true,
}).extend({ claimed_commits: z.array(z.string()) });
export type WatchedTask = z.infer<typeof WatchedTask>;

const VerifiedChange = Task.pick({ id: true, landed: true, reverted: true, superseded_by: true }).extend({
  verified_at: z.string(),
  commit: z.string(),
  base: z.string().describe('The commit that it was judged against.'),
  forks: z.array(z.string()).optional().describe('Where its own change starts, if it was stacked on other work.'),
  tree: z.string().optional(),
  follow: z.string().optional(),
  changed_files: z.array(z.string()).describe('Some of them, if they are many.'),
});
export type VerifiedChange = z.infer<typeof VerifiedChange>;

/** The landings of all that was verified by `since` are recorded as they were at these tips. */
const Bookmark = z.strictObject({
  setting: z.string().describe('The repository’s URL and default branch. It holds only while they are the same.'),
  branches: z.array(z.strictObject({ name: z.string(), tip: Commit.optional() })),
  since: Time,
});
export type Bookmark = z.infer<typeof Bookmark>;

export const reconcilerOperations = {
  reconcile: {
    summary: 'Have the reconciler hold the board against reality now.',
    kind: 'command',
    route: 'POST /v1/reconcile',
    roles: ['admin'],
    scope: 'installation',
    input: z.strictObject({ dry_run: z.boolean().optional().describe('Only say what it would do.') }),
    output: z.object({
      total: z.int(),
      actions: z
        .array(
          z.object({
            task_id: z.string().describe('For `check_branch`, the repository.'),
            operation: z.string(),
            reason: z.string(),
          }),
        )
        .describe('The first 200.'),
      skipped: z.array(z.string()).describe('What could not be looked at, and why. The first 200.'),
    }),
  },
  list_watched_tasks: {
    ...look,
    summary: 'List the tasks that are blocked or in progress, and have a repository or an artifact.',
    output: pageOf(WatchedTask),
  },
  list_silent_tasks: {
    ...look,
    summary: 'List the tasks in progress whose heartbeats stopped.',
    input: look.input.extend({ seconds: z.number().positive() }),
    output: pageOf(z.object({ task_id: z.string(), last_heartbeat: z.string() })),
  },
  list_due_rechecks: {
    ...look,
    summary: 'List the verified tasks whose steps are due to run again.',
    output: pageOf(z.object({ task_id: z.string(), after_run: z.int() })),
  },
  list_verified_changes: {
    ...look,
    summary: 'List the verified work in a repository that may land on a branch, or be taken out of it.',
    scope: 'repository',
    input: look.input.extend({ repository: Name, since: Time.optional().describe('Only what was verified after it.') }),
    output: pageOf(VerifiedChange).extend({ now: z.string() }),
  },
  read_bookmark: {
    ...look,
    summary: 'Read how far a repository’s verified work has been followed.',
    scope: 'repository',
    input: z.strictObject({ repository: Name }),
    output: z.object({
      bookmark: Bookmark.optional(),
      commit: z.string().optional().describe('One that was verified there. Absent when there is nothing to follow.'),
    }),
  },
  save_bookmark: {
    ...act,
    summary: 'Keep how far a repository’s verified work has been followed. It only spares work, and is no event.',
    scope: 'repository',
    input: z.strictObject({ repository: Name, bookmark: Bookmark }),
    output: z.object({}),
  },
  list_overdue_runs: {
    ...look,
    summary: 'List the runs that have had time to reach their queue, and the inconclusive ones that are due again.',
    output: pageOf(OverdueRun),
  },
  restart_run: {
    ...act,
    summary: 'Start a new run in place of one that was lost, or was inconclusive and is due again.',
    input: aboutTask({ claim: z.int(), run: z.int() }),
  },
  file_claim: {
    ...act,
    summary: 'Claim a blocked task in its assignee’s name, on strong evidence.',
    input: aboutTask({ found, commit: Commit.optional() }),
  },
  close_on_artifact: {
    ...act,
    summary: 'Verify a blocked task whose assigner declared that its artifact closes it.',
    input: aboutTask({ found, commit: Commit.optional() }),
  },
  flag_evidence: {
    ...act,
    summary: 'Bring evidence to a person’s notice.',
    input: aboutTask({ found, detail: Text }),
  },
  mark_abandoned: {
    ...act,
    summary: 'Block a task in progress whose heartbeats stopped.',
    input: aboutTask({ last_heartbeat: z.string() }),
  },
  record_landing: {
    ...act,
    summary: 'Record that a verified task’s change has arrived on a branch, or has been taken out again.',
    input: aboutTask({
      after: Commit.optional().describe('The commit of the task’s `reverted`, else of its `landed`, as it was read.'),
      landed: Landed,
      reverted: Reverted.optional(),
    }),
  },
  start_recheck: {
    ...act,
    summary: 'Run a verified task’s steps again.',
    input: aboutTask({ after_run: z.int().describe('The run of the last recheck, else of the verified claim.') }),
  },
} as const satisfies Operations;
