import type { Parsed } from '@countersign/contracts/operations';
import { PROGRESS_MS, type RunProgress } from '@countersign/contracts/progress';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import type { Connections } from './database';

type Job = Parsed<'report_progress'>['job'];

/** A worker that has been silent for this long has lost its lease as well. */
const SILENCE_MS = LEASE_MS + 2 * PROGRESS_MS;

const SAVE = `INSERT INTO countersign.progress VALUES ($1, $2, now(), $3)
  ON CONFLICT (pool, job) DO UPDATE SET time = excluded.time, progress = excluded.progress`;

const READ = `SELECT progress, time > now() - interval '${SILENCE_MS} ms' AS fresh
  FROM countersign.progress WHERE pool = $1 AND job = $2`;

const keyOf = (job: Job): string => ('trial' in job ? job.trial : `${job.task_id}/${job.claim}/${job.run}`);

export async function saveProgress(database: Connections, pool: string, job: Job, now: RunProgress): Promise<void> {
  await database.query({ text: SAVE, values: [pool, keyOf(job), JSON.stringify(now)] });
}

interface Heard {
  progress: RunProgress;
  fresh: boolean;
}

/** What the job's worker last said, if one has said anything. */
export const readProgress = async (database: Connections, pool: string, job: Job): Promise<Heard | undefined> =>
  (await database.query<Heard>({ text: READ, values: [pool, keyOf(job)] }))[0];

export async function forgetOldProgress(database: Connections): Promise<void> {
  await database.query({ text: `DELETE FROM countersign.progress WHERE time < now() - interval '1 hour'` });
}
