import { Client } from '@countersign/client/client';
import { Problem } from '@countersign/contracts/problem';
import { shortenTrial } from '@countersign/contracts/shorten-result';
import type { Trial, TrialDispatch } from '@countersign/contracts/trial';
import { log } from '@countersign/runtime/log';
import { Injectable } from '@nestjs/common';
import { cleanLog } from '../steps/log';
import { tryRepository } from '../trial/try-repository';
import { Bundles } from '../workspace/bundles';
import { Jobs, REPORT_BYTES } from './jobs';
import { ProgressReports } from './progress-reports';

type Ending = Pick<Trial, 'result' | 'reason'>;

/** Turns each trial into one report. */
@Injectable()
export class Trials {
  constructor(
    private readonly jobs: Jobs,
    private readonly tasks: Client,
  ) {}

  async handle(dispatch: TrialDispatch, redelivered: boolean): Promise<void> {
    const report = (ending: Ending): Promise<unknown> =>
      this.tasks.call('report_trial', { id: dispatch.id, ...ending }, this.jobs.reporting);
    // Whatever ended the last worker might end this one too.
    const ending = redelivered
      ? { reason: 'The worker that had the trial stopped answering.' }
      : await this.run(dispatch);
    await report(ending).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      return report({ reason: cleanLog(`tasks refused the worker's report: ${error.message}`, [], 2000) });
    });
  }

  private async run(dispatch: TrialDispatch): Promise<Ending> {
    const { id, trial, fence } = dispatch;
    const own = new AbortController();
    const { signal } = own;
    const { stopping } = this.jobs;
    stopping.addEventListener('abort', () => own.abort(), { signal });
    const progress = new ProgressReports(this.tasks, { trial: id }, () => own.abort());
    const bundles = trial.bundled ? new Bundles(this.tasks, { trial: id }, signal) : undefined;
    // Its caller may have gone while it was queued.
    void progress.send();
    try {
      const result = await this.jobs.inSlot(dispatch, progress, signal, async (context) => ({
        ...(await tryRepository({ ...trial, fence }, { ...context, bundles }, signal, progress.note)),
        reviewer: context.settings.reviewer?.name,
      }));
      signal.throwIfAborted();
      return { result: shortenTrial(result, REPORT_BYTES) };
    } catch (err) {
      if (stopping.aborted) return { reason: 'The worker was shut down during the trial.' };
      if (signal.aborted) return { reason: 'Nobody read the trial for a minute, so it was ended.' };
      log.error({ err, trial: id }, 'a trial threw');
      return { reason: `The worker failed: ${cleanLog(String(err), [], 2000)}` };
    } finally {
      own.abort();
    }
  }
}
