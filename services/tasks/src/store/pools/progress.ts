import type { Parsed } from '@countersign/contracts/operations';
import type { RunningClaim } from '@countersign/contracts/operations/inspector';
import { PROGRESS_MS, type RunProgress } from '@countersign/contracts/progress';
import type { Task } from '@countersign/contracts/task';
import { openRun } from '@countersign/domain/dispatch';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import { Injectable } from '@nestjs/common';
import { type Connections, Database } from '../database';
import { stateFrom } from '../states';

type Job = Parsed<'report_progress'>['job'];

/** A worker that has been silent for this long has lost its lease as well. */
const SILENCE_MS = LEASE_MS + 2 * PROGRESS_MS;

const SAVE = `INSERT INTO countersign.progress VALUES ($1, $2, now(), $3)
  ON CONFLICT (pool, job) DO UPDATE SET time = excluded.time, progress = excluded.progress`;

const READ = `SELECT progress, time > now() - interval '${SILENCE_MS} ms' AS fresh
  FROM countersign.progress WHERE pool = $1 AND job = $2`;

/** A trial's key has no slash, and names no task. */
const READ_FRESH = `SELECT progress.pool, job, progress, state FROM countersign.progress
  LEFT JOIN LATERAL (
    SELECT state FROM countersign.tasks WHERE id = split_part(job, '/', 1) AND pool = progress.pool OFFSET 0) AS task ON true
  WHERE time > now() - interval '${LEASE_MS} ms'`;

const keyOf = (job: Job): string => ('trial' in job ? job.trial : `${job.task_id}/${job.claim}/${job.run}`);

interface Heard {
  progress: RunProgress;
  fresh: boolean;
}

/** The pools whose workers have spoken within a lease, and what they said of each run that a task still waits for. */
export async function readFreshProgress(database: Connections): Promise<{ pools: Set<string>; runs: RunningClaim[] }> {
  const rows = await database.query<{ pool: string; job: string; progress: RunProgress; state: string | null }>({
    text: READ_FRESH,
  });
  const runs = rows.flatMap(({ pool, job, progress, state }) => {
    const task = state === null ? undefined : stateFrom<Task>(state);
    const run = task && openRun(task);
    if (!run || keyOf({ task_id: task.id, ...run }) !== job) return [];
    const { id, project, title } = task;
    return { task_id: id, project, title, pool, claim: run.claim, started_at: run.started_at, progress };
  });
  return { pools: new Set(rows.map(({ pool }) => pool)), runs };
}

@Injectable()
export class Progress {
  constructor(private readonly database: Database) {}

  async save(pool: string, job: Job, now: RunProgress): Promise<void> {
    await this.database.query({ text: SAVE, values: [pool, keyOf(job), JSON.stringify(now)] });
  }

  /** What the job's worker last said, if one has said anything. */
  async read(pool: string, job: Job): Promise<Heard | undefined> {
    return (await this.database.query<Heard>({ text: READ, values: [pool, keyOf(job)] }))[0];
  }

  async forgetOld(): Promise<void> {
    await this.database.query({ text: `DELETE FROM countersign.progress WHERE time < now() - interval '1 hour'` });
  }
}
