import type { RecordedResult } from '@countersign/contracts/claim';
import type { Finding } from '@countersign/contracts/finding';
import type { Task } from '@countersign/contracts/task';
import type { NewTask } from '@countersign/domain/rules/create-task';
import { healthTask } from '../load';
import { commitOf, placeOf } from './fleet';
import type { LogFiller } from './log-filler';

/** No stored claim is left waiting for a run, so nothing ever fetches this. */
const CONTRACT = healthTask('http://127.0.0.1:1/health');
const DAY_MS = 86_400_000;
const HISTORY_DAYS = 25;
const MARKER: Finding = {
  code: 'debt_marker_found',
  rule: 'marker',
  path: 'src/retry.ts',
  line: 12,
  message: 'A marker.',
  remedy: 'Finish it.',
  blocking: true,
};

/** One task's events. `index` counts up to `count`. */
export type Life = (log: LogFiller, index: number, count: number) => void;

function create(log: LogFiller, index: number, terms: Partial<NewTask> = {}): Task {
  const { assigner, ...place } = placeOf(index);
  return log.run(assigner, 'create_task', { ...CONTRACT, ...place, ...terms });
}

function claim(log: LogFiller, { id: task_id, assignee, pool, position }: Task, outcome?: 'passed' | 'failed') {
  const commit = commitOf(position);
  const { claims } = log.run(assignee!, 'claim_done', {
    task_id,
    summary: `Deployed ${commit}.`,
    commit,
    findings: [],
  });
  if (!outcome) return;
  const steps = [{ name: 'health', status: outcome }];
  const result: RecordedResult = { outcome, worker: 'worker', steps, findings: [], disclosures: [] };
  log.run(`verifier:${pool}`, 'report_run', { task_id, claim: claims.length, run: claims.at(-1)!.run, result });
}

/**
 * Four events or more. One in eleven is struck first, one in 53 refused, and one in 97 succeeds a rejected task.
 * One in a thousand escalates, and one waits for approval.
 */
export const claimed: Life = (log, index, count) => {
  log.now = new Date(Date.now() - (1 - index / count) * HISTORY_DAYS * DAY_MS).toISOString();
  const before = index % 97 === 5 ? create(log, index, { on_rejection: 'close' }) : undefined;
  if (before) claim(log, before, 'failed');
  const task = create(log, index, { supersedes: before?.id, stage: index % 1001 === 1 ? 'publish' : undefined });
  if (index % 53 === 3) log.refuse(task.assignee!, { task_id: task.id, summary: 'Done.', findings: [MARKER] });
  const escalates = index % 1001 === 2;
  const strikes = escalates ? task.strike_limit - task.strikes : Number(index % 11 === 0);
  for (let strike = 0; strike < strikes; strike++) claim(log, task, 'failed');
  if (!escalates) claim(log, task, 'passed');
};

/** In progress on a repository, so that the reconciler must look for its evidence. One in fifty is blocked. */
export const started =
  (base: string): Life =>
  (log, index) => {
    const { id: task_id, assignee } = create(log, index, { repository: { name: 'shop', base } });
    if (index % 50 === 0) log.run(assignee!, 'block_task', { task_id, reason: 'The staging database is down.' });
    else log.run(assignee!, 'start_task', { task_id });
  };

/**
 * Assigned and not started, but for one in a thousand that waits for a reviewer. The oldest tenth are one plan. In the
 * newest tenth, all but one in a hundred wait on another, so the ready tasks lie behind them, and each
 * hundred is a plan.
 */
export const waiting: Life = (log, index, count) => {
  const first = index - (index % 100);
  const id = `wait-${index}`;
  if (index % 1001 === 1000) claim(log, create(log, index, { id, verification_steps: [] }));
  else if (index < count / 10) create(log, index, { id, plan: { name: 'migration', digest: commitOf(index) } });
  else if (index <= count * 0.9) create(log, index, { id });
  else {
    const plan = { name: `release-${first}`, digest: commitOf(index) };
    create(log, index, { id, plan, depends_on: index > first ? [`wait-${first}`] : [] });
  }
};

/** A task of the small project. Two in three are verified, and the rest are its one plan. */
function inLab(log: LogFiller, index: number): void {
  const isPlanned = index % 3 === 0;
  const task = log.run('lab-lead', 'create_task', {
    ...CONTRACT,
    title: placeOf(index).title,
    assignee: 'lab-builder',
    verification_steps: [],
    plan: isPlanned ? { name: 'study', digest: commitOf(index) } : undefined,
  });
  if (isPlanned) return;
  claim(log, task);
  log.run('lab-lead', 'verify', { task_id: task.id, verdict: 'verified' });
}

/** Adds a task of the small project to each thousand, so that it has a few events in most blocks of the log. */
export const besideLab =
  (life: Life): Life =>
  (log, index, count) => {
    if (index % 1000 === 0) inLab(log, index / 1000);
    life(log, index, count);
  };
