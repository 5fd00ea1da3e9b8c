import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '@countersign/audit/chain';
import { limits } from '@countersign/contracts/limits';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Trial, TrialDispatch } from '@countersign/contracts/trial';
import { requireSource } from '@countersign/domain/access/sources';
import { notFound } from '@countersign/domain/decision';
import { jobIn, poolFor } from '@countersign/domain/pools';
import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { redacted } from '../../log/clean';
import { type Call, Handles } from '../handles';
import { checkRepository } from '../registry/check-repository';
import { ScriptChecker } from '../tasks/script-checker';
import { Watchers } from '../../log/watchers';
import { Replica } from '../../log/replica';
import { Progress } from '../../store/pools/progress';
import type { Reads } from '../../store/reads';
import { type TrialKey, Trials } from '../../store/pools/trials';
import { TrialQueue } from './trial-queue';
import { poolOf } from '../pools/pool-of';

/** Any replica may take the worker's report, and trials are too few to be worth a way of waking the others. */
const POLL_MS = 250;
const CLEAR_MS = 600_000;

@Injectable()
export class TrialHandlers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly clearing = new Loop('clear-trials', CLEAR_MS, () => this.clear());

  constructor(
    private readonly heard: Progress,
    private readonly trials: Trials,
    private readonly queue: TrialQueue,
    private readonly scripts: ScriptChecker,
    private readonly replica: Replica,
    private readonly watchers: Watchers,
  ) {}

  onApplicationBootstrap(): void {
    this.clearing.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.clearing.stop();
  }

  @Handles('start_trial')
  async start(input: Parsed<'start_trial'>, { caller, idempotency, reads }: Call): Promise<Trial> {
    requireSource(this.replica.installation, caller, caller.project, input.repository.url);
    const registry = this.replica.registryOf(caller);
    const pool = poolFor(registry, input.pool);
    await checkRepository(input.repository, this.scripts, '/repository');
    const id = hashOf(`${caller.name} ${idempotency?.key ?? randomUUID()}`).slice(0, 32);
    const message = JSON.stringify([
      { ...jobIn(caller.project), id, trial: input, fence: registry.fence },
    ] satisfies TrialDispatch[]);
    if (Buffer.byteLength(message) > limits.trialBytes)
      throw new Problem(
        'E_TOO_LARGE',
        `A trial may hold at most ${limits.trialBytes} bytes. Give fewer steps or ignored paths.`,
      );

    const repository = input.bundled ? input.repository.name : undefined;
    const trial = { id, project: caller.project, pool, fingerprint: idempotency?.fingerprint, repository };
    if (await this.trials.add(trial)) {
      const reason = await this.queue.add(trial, message);
      if (reason === undefined) return { id, status: 'queued' };
      await this.trials.end(trial, { reason });
    } else if ((await this.trials.read(reads, id))?.fingerprint !== trial.fingerprint) {
      throw new Problem('E_IDEMPOTENCY_CONFLICT', 'This key started another trial. Use a new key.');
    }
    return this.read(reads, id);
  }

  @Handles('get_trial')
  async get({ id, wait = 0 }: Parsed<'get_trial'>, { reads }: Call): Promise<Trial> {
    for (const until = performance.now() + wait * 1000; ; await sleep(POLL_MS)) {
      const trial = await this.read(reads, id);
      if (trial.result || trial.reason || performance.now() >= until || this.watchers.draining) return trial;
    }
  }

  /** The settings are to be run, so redacting would break them. Registering refuses those that hold a credential. */
  @Handles('report_trial')
  async report({ id, result, reason }: Parsed<'report_trial'>, { caller }: Call): Promise<Output<'report_trial'>> {
    const ending = result
      ? { result: { ...redacted(result), repository: result.repository } }
      : { reason: redacted(reason || 'The worker gave no result.') };
    await this.trials.end({ id, pool: poolOf(caller) }, ending);
    return {};
  }

  @Handles('report_progress')
  async progress({ job, progress }: Parsed<'report_progress'>, { caller }: Call): Promise<Output<'report_progress'>> {
    const pool = poolOf(caller);
    await this.heard.save(pool, job, redacted(progress));
    return { wanted: !('trial' in job) || (await this.trials.isWanted({ id: job.trial, pool })) };
  }

  /** Whoever reads a trial finds out whether it can still end, so nothing need watch those that nobody waits for. */
  private async read(reads: Reads, id: string): Promise<Trial> {
    const trial = (await this.trials.read(reads, id)) ?? notFound(`There is no trial ${id}, or it has been forgotten.`);
    if (trial.ending) return { id, status: trial.ending.result ? 'finished' : 'lost', ...trial.ending };
    const heard = await this.heard.read(trial.pool, { trial: id });
    if (heard?.fresh) return { id, status: 'running', progress: heard.progress };
    const reason = heard ? 'The worker that had the trial stopped answering.' : await this.queue.whyStuck(trial);
    return reason === undefined ? { id, status: 'queued' } : this.lose(reads, trial, reason);
  }

  private async lose(reads: Reads, trial: TrialKey, reason: string): Promise<Trial> {
    await this.trials.end(trial, { reason });
    await this.queue.remove(trial);
    return this.read(reads, trial.id);
  }

  private async clear(): Promise<void> {
    await this.heard.forgetOld();
    for (const trial of await this.trials.forgetOld()) await this.queue.remove(trial);
  }
}
