import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Injectable } from '@nestjs/common';
import { Settings } from '../../settings';
import { DatabaseUnavailable } from '../database';
import type { Jobs } from './audit.thread';

/** A job holds a few pages at a time, and V8 would otherwise let its garbage grow to several times that. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 };

/** Runs a job on one snapshot of the database, with a thread and a connection of its own, so that no caller waits for it. */
@Injectable()
export class AuditJobs {
  constructor(private readonly settings: Settings) {}

  async run<Job extends keyof Jobs>(
    job: Job,
    input: Parameters<Jobs[Job]>[1],
  ): Promise<Awaited<ReturnType<Jobs[Job]>>> {
    const thread = new Worker(new URL('./audit.thread.js', import.meta.url), {
      workerData: { url: this.settings.env.DATABASE_URL, job, input },
      resourceLimits: RESOURCE_LIMITS,
    });
    try {
      return (await once(thread, 'message'))[0];
    } catch (cause) {
      throw new DatabaseUnavailable((cause as Error).message, { cause });
    }
  }
}
