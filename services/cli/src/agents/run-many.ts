// Running a plan's tasks, or the queue's, several at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@countersign/client/client';
import { limits } from '@countersign/contracts/limits';
import type { Input } from '@countersign/contracts/operations';
import type { TaskSummary } from '@countersign/contracts/task';
import { UsageError } from '../errors';
import { isWorkable } from './follow-claim';
import { type Job, report, runUnlessTaken, workOn } from './run-task';

/** While some workers are busy and others idle, this is how soon a task is noticed that someone else has made ready. */
const LOOK_AGAIN_MS = 2000;
/** An agent that cannot work at all, as when it is not logged in, would otherwise block every task in the queue. */
const BLOCKED_IN_A_ROW = 3;

/** Finds the next task, and answers with what runs it. `isIdle` says that no other is running. */
type Source = (isIdle: boolean) => Promise<(() => Promise<unknown>) | undefined>;

/** Ends when nothing runs and there is no next task. After a failure it starts no more, and lets the others end. */
async function sideBySide({ interruption }: Job, workers: number, next: Source): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  const fail = (error: unknown): void => void failures.push(error);
  while (failures.length === 0 && !interruption.signal.aborted) {
    const busy = running.size;
    const work = busy < workers ? await next(busy === 0).catch(fail) : undefined;
    if (work) {
      const run: Promise<unknown> = work()
        .catch(fail)
        .finally(() => running.delete(run));
      running.add(run);
    } else if (busy === 0) break;
    else if (running.size === busy) await Promise.race([...running, sleep(LOOK_AGAIN_MS, undefined, { ref: false })]);
  }
  await Promise.all(running);
  if (failures.length > 0) throw failures[0];
}

/** Runs each task once it waits on nothing, and goes on with the others when one gets stuck. */
export async function runPlan(job: Job, workers: number, plan: string, worker: string): Promise<TaskSummary[]> {
  const tried = new Set<string>();
  const isNext = (task: TaskSummary): boolean =>
    isWorkable(task) && task.waiting_on.length === 0 && (task.assignee ?? worker) === worker && !tried.has(task.id);
  let tasks: TaskSummary[] = [];
  await sideBySide(job, workers, async () => {
    tasks = await tasksOf(job.client, plan);
    if (tasks.length === 0) throw new UsageError(`There is no plan ${plan}.`);
    const next = tasks.filter(isNext).sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0))[0];
    if (next) tried.add(next.id);
    return next && (() => runUnlessTaken(job, next.id));
  });
  return tasks;
}

/** Runs what `take_task` hands out, and answers with each task as it was left. */
export async function runQueue(job: Job, workers: number, wish: Input<'take_task'>): Promise<TaskSummary[]> {
  const left = new Map<string, TaskSummary>();
  let blocked = 0;
  await sideBySide(job, workers, async (isIdle) => {
    if (blocked >= BLOCKED_IN_A_ROW) return undefined;
    const taken = await job.client.call('take_task', { ...wish, wait: isIdle ? wish.wait : undefined });
    if (!taken) return undefined;
    return async () => {
      const task = await workOn(job, taken);
      left.set(task.id, task);
      blocked = task.status === 'blocked' ? blocked + 1 : 0;
      if (task.blocker) report(task.id, `blocked: ${task.blocker}`);
    };
  });
  if (blocked >= BLOCKED_IN_A_ROW) console.error(`${blocked} tasks in a row were blocked, so no more were taken.`);
  return [...left.values()];
}

/** Oldest first, with each superseded task's latest successor in its place. */
async function tasksOf(client: Client, plan: string): Promise<TaskSummary[]> {
  const tasks = new Map<string, TaskSummary>();
  let cursor: number | undefined;
  do {
    const page = await client.call('list_tasks', { plan, cursor, limit: limits.pageSize });
    for (const task of page.tasks) {
      const chain = task.superseded_by ? (await client.call('get_lineage', { task_id: task.id })).tasks : [];
      const latest = chain.at(-1) ?? task;
      tasks.set(latest.id, latest);
    }
    cursor = page.next_cursor;
  } while (cursor !== undefined);
  return [...tasks.values()].reverse();
}
