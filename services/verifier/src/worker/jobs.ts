import { setMaxListeners } from 'node:events';
import type { CallOptions } from '@countersign/client/client';
import type { Job } from '@countersign/contracts/run';
import { ITEM_BYTES } from '@countersign/messaging/batcher';
import type { CleanContext } from '../clean-context';
import type { ProgressReports } from './progress-reports';
import { Slots } from './slots';

export interface WorkerSettings {
  pool: string;
  /** Claims that may use a sandbox at once. */
  concurrency: number;
  /** Claims with only HTTP steps that may run at once. */
  httpConcurrency: number;
  /** How long running claims may go on after SIGTERM. */
  drainSeconds: number;
}

/** Leaves room for the call around the report. */
export const REPORT_BYTES = ITEM_BYTES - 4096;
const LAST_REPORT_MS = 2000;

/** What a worker's claims and trials share: its sandbox slots, and its shutdown. */
export class Jobs {
  readonly slots: Slots;
  private readonly stopRuns = new AbortController();
  private readonly stopReports = new AbortController();
  /** Fires when the jobs that are left must end. */
  readonly stopping = this.stopRuns.signal;
  /** A report is repeated for as long as the worker lives. */
  readonly reporting: CallOptions = { retrySeconds: Infinity, signal: this.stopReports.signal };

  constructor(
    readonly settings: WorkerSettings,
    /** A job gets its context only by naming its project. */
    readonly contexts: Pick<CleanContext, 'of' | 'sandboxFault'>,
  ) {
    this.slots = new Slots(settings.concurrency);
    setMaxListeners(0, this.stopRuns.signal, this.stopReports.signal);
  }

  /** Runs a job of the sandbox lane, in a context that has the job's slot. */
  inSlot<Result>(
    job: Job,
    progress: ProgressReports,
    signal: AbortSignal,
    work: (context: CleanContext) => Promise<Result>,
  ): Promise<Result> {
    const onQueued = (): void => progress.note('waiting for a free sandbox');
    const context = this.contexts.of(job);
    return this.slots.use(signal, onQueued, (slot) => work({ ...context, slot })).finally(() => progress.close());
  }

  drain(): void {
    const graceMs = this.settings.drainSeconds * 1000;
    setTimeout(() => this.stopRuns.abort(), graceMs).unref();
    setTimeout(() => this.stopReports.abort(), graceMs + LAST_REPORT_MS).unref();
  }
}
