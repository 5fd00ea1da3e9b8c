import type { Runner } from '@countersign/agents/presets';
import { RunnerFailed, runAgent } from '@countersign/agents/run-agent';
import { AS_LINES, HOW_TO_SAY, howToContest, readClaimLines } from '@countersign/client/claim-lines';
import type { Client } from '@countersign/client/client';
import { describeFinding, describeOutcome } from '@countersign/client/describe';
import { describeContract } from '@countersign/client/describe-contract';
import { inert } from '@countersign/client/inert';
import { describeSendBack, isSentBack } from '@countersign/client/send-back';
import { excerpt } from '@countersign/contracts/excerpt';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { presentToken, type Target } from '../connection';
import { UsageError } from '../errors';
import { explainOutcome } from '../explain-outcome';
import { collectEvidence, prepareNeeds } from './claim-needs';
import { followClaim, isWorkable, saysMore, summaryOf } from './follow-claim';
import { openWorkspace, type Workspace } from './workspace';

export interface Job {
  client: Client;
  target: Target;
  runner: Runner;
  /** How long one attempt may take. */
  seconds: number;
  /** Where work trees are made. */
  folder: string;
  /** A signal that reaches one agent ends the work on every task. */
  interruption: AbortController;
}

const HEARTBEAT_MS = 30_000;
/** The server does not count these refusals, nor any of a task that is held, so nothing else would stop an agent that never mends them. */
const INCOMPLETE = { codes: ['E_EVIDENCE_REQUIRED', 'E_WORK_GATE_INCOMPLETE'], attempts: 3 };

const RULES = `Do this task in the current folder. You need not commit. When you stop, your changes and your last \
message are claimed as done, and someone else checks them with the assigner’s own version of the tests. So end with a \
short, true summary of what you did. If you cannot do the task, end with a line that starts with "BLOCKED:" and says why.
${HOW_TO_SAY}`;

const CAUGHT_UP =
  'You need not rebase: the other work has been merged into this folder. Resolve the conflict markers there.';

export const report = (id: string, text: string): void => console.error(inert(`${id}: ${text}`));

const isLost = (error: unknown): error is Problem =>
  error instanceof Problem && (error.code === 'E_TAKEN' || error.code === 'E_RELEASED');

const needsWork = (task: Task): boolean => isWorkable(task) || isSentBack(task);

/** Has the agent work, claims, and feeds back each rejection and each hold that it can mend, for as long as the task is open to its worker. */
export async function runTask(job: Job, task_id: string): Promise<Task> {
  const { client } = job;
  const task = await followClaim(client, await client.call('get_task', { task_id }), () => false);
  if (!isWorkable(task)) return task;
  if (task.waiting_on.length > 0)
    throw new Problem(
      'E_DEPENDENCY_UNVERIFIED',
      `${task_id} waits on ${task.waiting_on.join(', ')}, not yet verified.`,
    );
  return workOn(job, await client.call('start_task', { task_id }));
}

/** For one of several tasks, which another worker may have been quicker to start. */
export const runUnlessTaken = (job: Job, task_id: string): Promise<Task | undefined> =>
  runTask(job, task_id).catch((error: unknown) => (isLost(error) ? undefined : Promise.reject(error)));

/** The same, for a task that is started already. */
export async function workOn(job: Job, started: Task): Promise<Task> {
  const { client } = job;
  const task_id = started.id;
  let task = started;
  let workspace: Workspace | undefined;
  try {
    workspace = await openWorkspace(client, task, job.folder);
    // The task was started, so it is blocked only by what it builds on, which another attempt would not mend.
    while (needsWork(task) && task.status !== 'blocked') task = await attemptUntilClaimed(job, task, workspace);
    return task;
  } catch (error) {
    // A runner that broke has not claimed anything, so it costs no strike.
    const now = await client.call('get_task', { task_id });
    if (isLost(error)) {
      report(task_id, error.message);
      return now;
    }
    const reason = summaryOf((error as Error).message);
    const left = isWorkable(now) ? await leave(client, now, reason, error instanceof RunnerFailed) : now;
    if (now.status === 'awaiting_approval') report(task_id, reason);
    if (error instanceof RunnerFailed) return left;
    throw error;
  } finally {
    const kept = await workspace?.close();
    if (kept) report(task_id, `the work is ${kept}`);
  }
}

/** What the agent could not do waits for a person. A task from the queue that failed for another cause suits the next worker. */
const leave = (client: Client, { id: task_id, lease }: Task, reason: string, wasTried: boolean): Promise<Task> =>
  lease && !wasTried
    ? client.call('release_task', { task_id, reason: excerpt(reason, limits.reasonLength) })
    : client.call('block_task', { task_id, reason });

/** A gate's refusal costs no strike, and the tenth in a row escalates the task. A held claim is left as it is instead. */
async function attemptUntilClaimed(job: Job, open: Task, workspace: Workspace): Promise<Task> {
  const { client, runner } = job;
  let [task, incomplete] = [open, 0];
  let feedback = task.claims.length > 0 || task.guidance ? await explainOutcome(client, task) : undefined;
  if (isSentBack(task)) feedback += `\n${describeSendBack(task, 'stop again', AS_LINES)}`;
  if (task.claims.at(-1)?.result?.conflict) feedback += `\n${CAUGHT_UP}`;
  while (needsWork(task)) {
    report(task.id, `${runner.name} is working, in ${workspace.folder}`);
    const past = feedback && `An earlier attempt, whose changes are in this folder, was turned down:\n${feedback}`;
    const prompt = [
      RULES,
      workspace.hint,
      describeContract(task, AS_LINES),
      ...prepareNeeds(task, workspace),
      past,
      howToContest(task),
    ];
    const answer = await work(job, task, workspace.folder, prompt.filter(Boolean).join('\n\n'));
    const { notDone, fields, rest } = readClaimLines(answer ?? '', task.acceptance_criteria.length);
    if (notDone) throw new RunnerFailed(notDone);
    try {
      const commit = await workspace.submit();
      const held = isSentBack(task) ? task.claims.at(-1) : undefined;
      if (held && commit === held.commit && !saysMore(fields, held))
        throw new RunnerFailed(`${runner.name} left the work as it was: ${summaryOf(answer)}`);
      const evidence = await collectEvidence(task, workspace);
      const summary = summaryOf(rest);
      const claim = { task_id: task.id, summary, commit, ...fields, evidence };
      const judged = await followClaim(
        client,
        await client.call('claim_done', claim),
        () => job.interruption.signal.aborted,
      );
      const back = judged.claims.at(-1)?.status === 'rejected' ? 'rejected' : 'sent back, at no strike';
      report(task.id, needsWork(judged) ? `${back}\n${describeOutcome(judged)}` : judged.status.replace('_', ' '));
      if (judged.claims.at(-1)?.result?.conflict && isWorkable(judged)) await workspace.catchUp?.(judged);
      return judged;
    } catch (error) {
      if (!(error instanceof Problem && ['E_GATE_REFUSED', ...INCOMPLETE.codes].includes(error.code))) throw error;
      if ((error.code !== 'E_GATE_REFUSED' || isSentBack(task)) && ++incomplete === INCOMPLETE.attempts)
        throw new RunnerFailed(error.message);
      feedback = [error.message, ...(error.details.findings ?? []).map(describeFinding)].join('\n');
      report(task.id, feedback);
      task = await client.call('get_task', { task_id: task.id });
    }
  }
  return task;
}

/** Runs the agent once, with heartbeats. It is ended on a signal, and when the task is no longer its to work on. */
async function work(
  { client, target, runner, seconds, interruption }: Job,
  { id: task_id, status, work_gate }: Task,
  cwd: string,
  prompt: string,
): Promise<string | undefined> {
  const stop = new AbortController();
  const interrupt = (): void => interruption.abort(new UsageError('The run was interrupted.'));
  const beat = async (): Promise<void> => {
    try {
      const now = await client.call('heartbeat', { task_id }, { retrySeconds: 0 });
      if (!isWorkable(now) && now.status !== status) stop.abort(new RunnerFailed(`The task is ${now.status}.`));
    } catch (error) {
      if (!(error instanceof Problem && error.retryable)) stop.abort(error);
    }
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, interrupt);
  const timer = setInterval(beat, HEARTBEAT_MS);
  try {
    await beat();
    // Only the work gate needs the agent to call the server itself.
    const COUNTERSIGN_TOKEN = work_gate === 'required' ? presentToken(target) : undefined;
    return await runAgent(runner, {
      prompt,
      cwd,
      env: {
        ...process.env,
        COUNTERSIGN_URL: target.url,
        COUNTERSIGN_TOKEN,
        COUNTERSIGN_TOKEN_FILE: undefined,
        COUNTERSIGN_TASK: task_id,
      },
      seconds,
      signal: AbortSignal.any([stop.signal, interruption.signal]),
    });
  } finally {
    clearInterval(timer);
    for (const signal of signals) process.off(signal, interrupt);
  }
}
