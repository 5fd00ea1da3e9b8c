import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DatabaseUnavailable } from '../store/database';
import type { Jobs } from './audit.thread';

/** Runs a job on one snapshot of the database, with a thread and a connection of its own, so that no caller waits for it. */
export async function inThread<Job extends keyof Jobs>(
  url: string,
  job: Job,
  input: Parameters<Jobs[Job]>[1],
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const thread = new Worker(new URL('./audit.thread.js', import.meta.url), { workerData: { url, job, input } });
  try {
    return (await once(thread, 'message'))[0];
  } catch (cause) {
    throw new DatabaseUnavailable((cause as Error).message, { cause });
  }
}
