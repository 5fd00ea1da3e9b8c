import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTS, isAgent } from '@countersign/agents/names';
import { customRunner, presetRunner, type Runner } from '@countersign/agents/presets';
import type { Client } from '@countersign/client/client';
import { describeOutcome } from '@countersign/client/describe';
import { limits } from '@countersign/contracts/limits';
import { parse } from '@countersign/contracts/parse';
import { Text } from '@countersign/contracts/scalars';
import type { TaskSummary } from '@countersign/contracts/task';
import { z } from 'zod';
import { withClient } from '../connection';
import { REFUSED, STILL_OPEN, UsageError } from '../errors';
import { withInputFile } from '../input-file';
import { type OutputOptions, print, table } from '../output';
import { isWorkable } from './follow-claim';
import { agentTarget } from './agent-target';
import { dataFolder, type DataOptions, findProject } from './project';
import { type Job, runTask } from './run-task';

export interface RunOptions extends DataOptions, OutputOptions {
  runner: string;
  runners?: string;
  plan?: string;
  timeout: number;
}

const RESTART_SECONDS = 30;

const Runners = z.record(
  z.string(),
  z
    .strictObject({ preset: z.enum(AGENTS).optional(), args: Text.optional(), command: Text.optional() })
    .refine(({ preset, args, command }) => (preset ? !command : command && !args), {
      error: 'needs either `command`, or `preset` and perhaps `args`',
    }),
);

export async function run(task_id: string | undefined, options: RunOptions): Promise<void> {
  const { plan, timeout: seconds } = options;
  if ((task_id === undefined) === (plan === undefined)) throw new UsageError('Give either a task or --plan.');
  if (seconds <= 0 || seconds > 86_400) throw new UsageError('--timeout must be above 0, and 86400 at most.');
  const runner = await findRunner(options);
  const isEnrolled = !process.env.COUNTERSIGN_TOKEN && (await findProject(options))?.project.agents[runner.name];
  const reach = await agentTarget(options, isEnrolled ? runner.name : undefined);
  const target = await reach();
  const { name } = await withClient((client) => client.call('whoami', {}), target);

  async function runAll(client: Client): Promise<TaskSummary[]> {
    const job = { client, target, runner, seconds, folder: join(dataFolder(options), 'runs') };
    if (task_id === undefined) {
      const tasks = await runPlan(job, plan as string, name);
      print(options, { tasks }, () => table(['TASK', 'STATUS', 'STRIKES', 'WAITS ON'], tasks.map(row), ''));
      return tasks;
    }
    const task = await runTask(job, task_id);
    print(options, task, () => [describeOutcome(task), task.blocker].filter(Boolean).join('\n'));
    return [task];
  }
  process.exitCode = exitCodeFor(await withClient(runAll, { ...target, retrySeconds: RESTART_SECONDS }));
}

const row = ({ id, status, strikes, waiting_on }: TaskSummary): (string | number)[] => [
  id,
  status,
  strikes,
  waiting_on.join(', ') || '-',
];

function exitCodeFor(tasks: TaskSummary[]): number {
  const open = tasks.filter(({ status }) => status !== 'verified');
  if (open.some(({ status }) => ['escalated', 'blocked', 'rejected', 'cancelled'].includes(status))) return REFUSED;
  return open.length > 0 ? STILL_OPEN : 0;
}

/** Runners are never read from the repository, where an agent could edit them. */
async function findRunner(options: RunOptions): Promise<Runner> {
  const name = options.runner;
  const file = options.runners ?? join(dataFolder(options), 'runners.yaml');
  const own = options.runners || existsSync(file) ? await withInputFile(file, (value) => parse(Runners, value)) : {};
  const { preset, args, command } = own[name] ?? {};
  if (preset) return presetRunner(preset, 'work', args);
  if (command) return customRunner(name, command);
  if (isAgent(name)) return presetRunner(name, 'work');
  throw new UsageError(
    `There is no runner ${name}. Use ${[...AGENTS, ...Object.keys(own)].join(', ')}, or add it to ${file}.`,
  );
}

/** Runs each task once it waits on nothing, and goes on with the others when one gets stuck. */
async function runPlan(job: Job, plan: string, worker: string): Promise<TaskSummary[]> {
  const tried = new Set<string>();
  for (;;) {
    const tasks = await tasksOf(job.client, plan);
    if (tasks.length === 0) throw new UsageError(`There is no plan ${plan}.`);
    const next = tasks.find(
      (task) =>
        isWorkable(task) && task.waiting_on.length === 0 && (task.assignee ?? worker) === worker && !tried.has(task.id),
    );
    if (!next) return tasks;
    tried.add(next.id);
    await runTask(job, next.id);
  }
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
