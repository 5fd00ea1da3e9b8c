import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import { type Dispatch, laneOf, type RunResult } from '@countersign/contracts/run';
import { shortenResult } from '@countersign/contracts/shorten-result';
import { ITEM_BYTES } from '@countersign/messaging/batcher';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import { log } from '@countersign/runtime/log';
import { startSpan } from '@countersign/runtime/tracing';
import { cleanLog } from '../steps/log';
import { running, runs, runSeconds } from './metrics';
import { Pauses } from './pauses';
import { RunVoided, type VoidRuns } from './void-runs';

export interface WorkerSettings {
  pool: string;
  /** Claims that may use a sandbox at once. */
  concurrency: number;
  /** Claims with only HTTP steps that may run at once. */
  httpConcurrency: number;
  /** How long running claims may go on after SIGTERM. */
  drainSeconds: number;
}

export type CheckClaim = (dispatch: Dispatch, signal: AbortSignal) => Promise<RunResult>;

/** Leaves room for the call around the report. */
const REPORT_BYTES = ITEM_BYTES - 4096;
const LAST_REPORT_MS = 2000;
const STOPPED = 'The verifier was shut down before it had checked the claim.';

const inconclusive = (reason: string): RunResult => ({
  outcome: 'inconclusive',
  reason,
  steps: [],
  findings: [],
  disclosures: [],
});

/** A pause counts once it could have cost the lease, or half the time that some step was given. */
const harmfulPauseMs = ({ steps }: Dispatch): number =>
  Math.min(
    LEASE_MS,
    ...steps.flatMap(({ timeout, within }) => [timeout, within].map((seconds = Infinity) => seconds * 500)),
  );

/** Turns each dispatch into one report. */
export class Worker {
  private readonly name = `${hostname()}:${process.pid}`;
  private readonly pauses = new Pauses();
  private readonly stopRuns = new AbortController();
  private readonly stopReports = new AbortController();

  constructor(
    private readonly settings: WorkerSettings,
    private readonly checkClaim: CheckClaim,
    private readonly tasks: Client,
    private readonly voidRuns: VoidRuns,
  ) {
    setMaxListeners(0, this.stopRuns.signal, this.stopReports.signal);
  }

  /** Returns once tasks has answered the report, so that the message is acknowledged no sooner. */
  async handle(dispatch: Dispatch, redelivered: boolean): Promise<void> {
    const { task_id, claim, run } = dispatch;
    const { pool } = this.settings;
    const span = startSpan('verify claim', dispatch.traceparent, { task_id, claim, run, pool });
    const started = performance.now();
    // The worker that had it may yet wake and report. Only a new run fences that one off, and tasks starts those.
    const result = redelivered
      ? inconclusive('The verifier that was checking the claim stopped answering.')
      : await this.check(dispatch);
    const { outcome, reason } = result;
    runs.inc({ pool, outcome });
    runSeconds.observe({ pool }, (performance.now() - started) / 1000);
    if (outcome === 'inconclusive') log.warn({ task_id, claim, run, reason }, 'a run was inconclusive');
    try {
      await this.report(dispatch, result, span.traceparent).catch((error: unknown) => {
        if (!(error instanceof Problem)) throw error;
        return this.report(
          dispatch,
          inconclusive(`tasks refused the verifier's report: ${error.message}`),
          span.traceparent,
        );
      });
    } catch (err) {
      // Trying a refused report for ever would block the queue. The reconciler finds the claim and dispatches it again.
      if (!(err instanceof Problem)) throw err;
      log.error({ err, task_id, claim, run }, 'tasks refused a report');
    } finally {
      span.end(outcome === 'inconclusive' ? reason : undefined);
    }
  }

  /** After a while ends the runs that are left, which are then reported as inconclusive. */
  drain(): void {
    const graceMs = this.settings.drainSeconds * 1000;
    setTimeout(() => this.stopRuns.abort(), graceMs).unref();
    setTimeout(() => this.stopReports.abort(), graceMs + LAST_REPORT_MS).unref();
  }

  private async check(dispatch: Dispatch): Promise<RunResult> {
    const { signal } = this.stopRuns;
    const started = performance.now();
    const lane = { pool: this.settings.pool, lane: laneOf(dispatch) };
    running.inc(lane);
    try {
      // An HTTP run holds no scarce slot, and a signal of its own would cost it more than it could save.
      const result = await (lane.lane === 'http'
        ? this.checkClaim(dispatch, signal)
        : this.voidRuns.watch(dispatch, signal, (own) => this.checkClaim(dispatch, own)));
      if (signal.aborted) return inconclusive(STOPPED);
      const pausedMs = result.outcome === 'failed' ? this.pauses.longestSince(started) : 0;
      if (pausedMs === 0 || pausedMs < harmfulPauseMs(dispatch)) return result;
      return inconclusive(
        `The verifier stood still for ${Math.round(pausedMs / 1000)} s, so the failure that it saw may be its own.`,
      );
    } catch (err) {
      if (signal.aborted) return inconclusive(STOPPED);
      if (err instanceof RunVoided) return inconclusive(err.message);
      log.error({ err, task_id: dispatch.task_id }, 'a run threw');
      // An error can quote a step, and a maker reads the reason.
      const hasHidden = dispatch.steps.some((step) => step.hidden);
      return inconclusive(`The verifier failed: ${hasHidden ? 'see its log.' : cleanLog(String(err), [], 2000)}`);
    } finally {
      running.dec(lane);
    }
  }

  private report({ task_id, claim, run }: Dispatch, result: RunResult, traceparent?: string): Promise<unknown> {
    const report = shortenResult({ ...result, task_id, claim, run, worker: this.name }, REPORT_BYTES);
    return this.tasks.call('report_run', report, {
      traceparent,
      retrySeconds: Infinity,
      signal: this.stopReports.signal,
    });
  }
}
