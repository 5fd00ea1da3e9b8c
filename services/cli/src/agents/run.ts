import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTS, isAgent } from '@countersign/agents/names';
import { customRunner, presetRunner, type Runner } from '@countersign/agents/presets';
import type { Client } from '@countersign/client/client';
import { describeOutcome } from '@countersign/client/describe';
import { parse } from '@countersign/contracts/parse';
import { Text } from '@countersign/contracts/scalars';
import { TaskSummary } from '@countersign/contracts/task';
import { z } from 'zod';
import { chosenProject, givenToken, withClient } from '../connection';
import { REFUSED, STILL_OPEN, UsageError } from '../errors';
import { withInputFile } from '../input-file';
import { type OutputOptions, print, table } from '../output';
import { whyNoTask } from '../take';
import { agentTarget } from './agent-target';
import { dataFolder, type DataOptions, findProject } from './project';
import { runPlan, runQueue } from './run-many';
import { runTask } from './run-task';

export interface RunOptions extends DataOptions, OutputOptions {
  runner: string;
  runners?: string;
  plan?: string;
  workers?: number;
  labels?: string[];
  wait?: number;
  timeout: number;
}

const RESTART_SECONDS = 30;
const MOST_WORKERS = 200;

const Runners = z.record(
  z.string(),
  z
    .strictObject({ preset: z.enum(AGENTS).optional(), args: Text.optional(), command: Text.optional() })
    .refine(({ preset, args, command }) => (preset ? !command : command && !args), {
      error: 'needs either `command`, or `preset` and perhaps `args`',
    }),
);

export async function run(task_id: string | undefined, options: RunOptions): Promise<void> {
  const { plan, workers = 1, labels, wait, timeout: seconds } = options;
  checkOptions(task_id, options);
  // Each agent that is at work listens for signals.
  process.setMaxListeners(process.getMaxListeners() + workers);
  const runner = await findRunner(options);
  const isEnrolled = !givenToken() && (await findProject(options))?.project.agents[runner.name];
  const reach = await agentTarget(options, isEnrolled ? runner.name : undefined);
  const target = await reach();
  const { name } = await withClient((client) => client.call('whoami', {}), target);

  async function runAll(client: Client): Promise<TaskSummary[]> {
    const folder = join(dataFolder(options), 'runs');
    const job = { client, target, runner, seconds, folder, interruption: new AbortController() };
    if (task_id === undefined) {
      const wish = { labels, wait };
      const found = await (plan === undefined ? runQueue(job, workers, wish) : runPlan(job, workers, plan, name));
      const tasks = found.map((task) => TaskSummary.parse(task));
      const none = tasks.length > 0 ? '' : await whyNoTask(client, wish);
      print(options, { tasks }, () => table(['TASK', 'STATUS', 'STRIKES', 'WAITS ON'], tasks.map(row), none));
      return tasks;
    }
    const task = await runTask(job, task_id);
    print(options, task, () => [describeOutcome(task), task.blocker].filter(Boolean).join('\n'));
    return [task];
  }
  process.exitCode = exitCodeFor(
    await withClient(runAll, { ...target, project: chosenProject(), retrySeconds: RESTART_SECONDS }),
  );
}

function checkOptions(task_id: string | undefined, { plan, workers, labels, wait, timeout }: RunOptions): void {
  const isQueue = task_id === undefined && plan === undefined;
  if (isQueue ? workers === undefined : task_id !== undefined && plan !== undefined)
    throw new UsageError('Give either a task or --plan, or --workers to take tasks from the queue.');
  if (task_id !== undefined && workers !== undefined) throw new UsageError('--workers cannot go with one task.');
  if (!isQueue && (labels ?? wait) !== undefined)
    throw new UsageError('--labels and --wait are for the queue, and cannot go with a task or --plan.');
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1 && workers <= MOST_WORKERS))
    throw new UsageError(`--workers must be a whole number from 1 to ${MOST_WORKERS}.`);
  if (timeout <= 0 || timeout > 86_400) throw new UsageError('--timeout must be above 0, and 86400 at most.');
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
