import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DatabaseUnavailable } from '../database';
import type { Jobs } from './audit.thread';

/** A job holds a few pages at a time, and V8 would otherwise let its garbage grow to several times that. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 };

/** Runs a job on one snapshot of the database, with a thread and a connection of its own, so that no caller waits for it. */
export async function inThread<Job extends keyof Jobs>(
  url: string,
  job: Job,
  input: Parameters<Jobs[Job]>[1],
): Promise<Awaited<ReturnType<Jobs[Job]>>> {
  const thread = new Worker(new URL('./audit.thread.js', import.meta.url), {
    workerData: { url, job, input },
    resourceLimits: RESOURCE_LIMITS,
  });
  try {
    return (await once(thread, 'message'))[0];
  } catch (cause) {
    throw new DatabaseUnavailable((cause as Error).message, { cause });
  }
}
