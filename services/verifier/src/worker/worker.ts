import { hostname } from 'node:os';
import { Client } from '@countersign/client/client';
import { fetchLogin } from '@countersign/client/fetch-login';
import { Problem } from '@countersign/contracts/problem';
import { type Dispatch, laneOf, type ReportedResult, type RunResult } from '@countersign/contracts/run';
import { shortenResult } from '@countersign/contracts/shorten-result';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import { Logins } from '@countersign/repo/git/logins';
import { log } from '@countersign/runtime/log';
import { startSpan } from '@countersign/runtime/tracing';
import { Injectable } from '@nestjs/common';
import { checkClaim } from '../check-claim';
import { EarlyRuns } from '../early/early-runs';
import { cleanLog } from '../steps/log';
import { Bundles } from '../workspace/bundles';
import { Jobs, REPORT_BYTES } from './jobs';
import { running, runs, runSeconds } from './metrics';
import { Pauses } from './pauses';
import { ProgressReports } from './progress-reports';
import { RunVoided, VoidRuns } from './void-runs';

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
@Injectable()
export class Worker {
  private readonly name = `${hostname()}:${process.pid}`;
  private readonly pauses = new Pauses();

  constructor(
    private readonly jobs: Jobs,
    private readonly tasks: Client,
    private readonly voidRuns: VoidRuns,
    private readonly earlyRuns: EarlyRuns,
  ) {}

  /** Returns once tasks has answered the report, so that the message is acknowledged no sooner. */
  async handle(dispatch: Dispatch, redelivered: boolean): Promise<void> {
    const { task_id, claim, run } = dispatch;
    const { pool } = this.jobs.settings;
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

  private async check(dispatch: Dispatch): Promise<ReportedResult> {
    const { stopping: signal, settings, contexts } = this.jobs;
    const started = performance.now();
    const lane = { pool: settings.pool, lane: laneOf(dispatch) };
    running.inc(lane);
    try {
      // An HTTP run holds no scarce slot, and a signal or progress of its own would cost it more than they could save.
      const result = await (lane.lane === 'http'
        ? checkClaim(dispatch, contexts.of(dispatch), signal)
        : this.voidRuns.watch(dispatch, signal, (own) =>
            this.earlyRuns.beside(dispatch, () => this.checkInSlot(dispatch, own)),
          ));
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

  private checkInSlot(dispatch: Dispatch, signal: AbortSignal): Promise<ReportedResult> {
    const { task_id, claim, run } = dispatch;
    const progress = new ProgressReports(this.tasks, { task_id, claim, run });
    const isAnySent = dispatch.bundled || dispatch.builds_on?.some(({ bundled }) => bundled);
    const bundles = isAnySent ? new Bundles(this.tasks, { task_id }, signal) : undefined;
    const logins = new Logins((url) => fetchLogin(this.tasks, { url, job: { task_id } }, signal));
    return this.jobs.inSlot(dispatch, progress, signal, (context) =>
      checkClaim(
        dispatch,
        { ...context, mirrors: context.mirrors.using(logins), bundles, keepsDiff: true },
        signal,
        progress.note,
      ),
    );
  }

  private report({ task_id, claim, run }: Dispatch, result: ReportedResult, traceparent?: string): Promise<unknown> {
    const report = shortenResult({ ...result, task_id, claim, run, worker: this.name }, REPORT_BYTES);
    return this.tasks.call('report_run', report, { ...this.jobs.reporting, traceparent });
  }
}
