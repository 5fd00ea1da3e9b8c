import type { RecordedResult } from '@countersign/contracts/claim';
import type { NewTask } from '@countersign/domain/rules/create-task';
import { healthTask } from '../load';
import type { LogFiller } from './log-filler';

export const WORKERS = Array.from({ length: 20 }, (_, index) => `builder-${index}`);

/** No stored claim is left waiting for a run, so nothing ever fetches this. */
const CONTRACT = healthTask('http://127.0.0.1:1/health');
const DAY_MS = 86_400_000;
const HISTORY_DAYS = 25;

/** One task's events. `index` counts up to `count`. */
export type Life = (log: LogFiller, index: number, count: number) => void;

function create(log: LogFiller, index: number, terms: Partial<NewTask> = {}) {
  const assignee = WORKERS[index % WORKERS.length]!;
  const { id } = log.run('lead', 'create_task', { ...CONTRACT, assignee, ...terms });
  return { task_id: id, by: assignee };
}

function claim(log: LogFiller, { task_id, by }: ReturnType<typeof create>, outcome?: 'passed' | 'failed') {
  const { claims } = log.run(by, 'claim_done', { task_id, summary: 'Restarted the gateway.', findings: [] });
  if (!outcome) return;
  const steps = [{ name: 'health', status: outcome }];
  const result: RecordedResult = { outcome, worker: 'worker', steps, findings: [], disclosures: [] };
  log.run('verifier:default', 'report_run', { task_id, claim: claims.length, run: claims.at(-1)!.run, result });
}

/** Four events or more. One in eleven is struck first; one in a thousand escalates, and one waits for approval. */
export const claimed: Life = (log, index, count) => {
  log.now = new Date(Date.now() - (1 - index / count) * HISTORY_DAYS * DAY_MS).toISOString();
  const task = create(log, index, index % 1001 === 1 ? { stage: 'publish' } : {});
  const strikes = index % 1001 === 2 ? 3 : Number(index % 11 === 0);
  for (let strike = 0; strike < strikes; strike++) claim(log, task, 'failed');
  if (strikes < 3) claim(log, task, 'passed');
};

/** In progress on a repository, so that the reconciler must look for its evidence. */
export const started =
  (base: string): Life =>
  (log, index) => {
    const { task_id, by } = create(log, index, { repository: { name: 'shop', base } });
    log.run(by, 'start_task', { task_id });
  };

/** Assigned and not started, but for one in a thousand that waits for a reviewer. */
export const waiting: Life = (log, index) => {
  if (index % 1001 === 0) claim(log, create(log, index, { verification_steps: [] }));
  else create(log, index);
};
