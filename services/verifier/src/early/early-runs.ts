import { Client } from '@countersign/client/client';
import { fetchLogin } from '@countersign/client/fetch-login';
import type { EarlyRun } from '@countersign/contracts/base-run';
import type { Dispatch, DispatchedRepository, Job } from '@countersign/contracts/run';
import { subjects } from '@countersign/contracts/subjects';
import { Logins } from '@countersign/repo/git/logins';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import type { Msg, Subscription } from '@nats-io/transport-node';
import { Jobs } from '../worker/jobs';
import { Bundles } from '../workspace/bundles';
import { EarlyJob } from './early-job';
import { earlySteps } from './run-base';

const MOST_WAITING = 100;
const LOOK_MS = 1000;

const isSameBase = (one: DispatchedRepository, other: DispatchedRepository): boolean =>
  one.url === other.url && (one.follow ?? one.base) === (other.follow ?? other.base);

/** Runs the bases that tasks announces, one at a time and the newest first, in a slot that no job wants. */
@Injectable()
export class EarlyRuns implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('early-runs', LOOK_MS, () => this.runNext());
  private readonly claims = new Map<DispatchedRepository, Job>();
  private waiting: EarlyRun[] = [];
  private subscription?: Subscription;
  private job?: EarlyJob;

  constructor(
    private readonly jobs: Jobs,
    private readonly nats: Nats,
    private readonly tasks: Client,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (this.jobs.contexts.sandboxFault) return;
    const { connection } = this.nats;
    this.subscription = connection.subscribe(subjects.early(this.jobs.settings.pool), {
      queue: 'workers',
      callback: (err, message) => (err ? log.warn({ err }, 'no base will be run early') : this.hear(message)),
    });
    this.loop.start();
    await connection.flush();
  }

  onModuleDestroy(): Promise<void> {
    this.subscription?.unsubscribe();
    this.job?.end();
    return this.loop.stop();
  }

  /** Does the work of a claim, which an early run must either serve or keep out of the way of. */
  async beside<Result>({ project, repository, recheck }: Dispatch, work: () => Promise<Result>): Promise<Result> {
    if (!repository || recheck) return work();
    this.claims.set(repository, { project });
    try {
      return await work();
    } finally {
      this.claims.delete(repository);
      this.job?.giveWayIfDue();
    }
  }

  private hear(message: Msg): void {
    try {
      const early = message.json<EarlyRun>();
      if (earlySteps(early.steps).length > 0) this.waiting = [early, ...this.waiting].slice(0, MOST_WAITING);
      this.loop.nudge();
    } catch (err) {
      log.error({ err, subject: message.subject }, 'dropped a message that holds no early run');
    }
  }

  /** A claim that is in hand makes the run of its own base. */
  private async runNext(): Promise<void> {
    const hasClaim = ({ project }: Job, matches: (repository: DispatchedRepository) => boolean): boolean =>
      [...this.claims].some(([repository, claim]) => claim.project === project && matches(repository));
    const early = this.waiting.find((run) => !hasClaim(run, (each) => isSameBase(each, run.repository)));
    if (!early) return;
    const job = new EarlyJob(early, () => hasClaim(early, ({ url }) => url === early.repository.url));
    const giveBack = this.jobs.slots.lendIdle(() => job.loseSlot());
    if (!giveBack) return;
    this.waiting = this.waiting.filter((each) => each !== early);
    this.job = job;
    const bundles = early.bundled ? new Bundles(this.tasks, { early_run: early.id }, job.signal) : undefined;
    const logins = new Logins((url) => fetchLogin(this.tasks, { url, job: { early_run: early.id } }, job.signal));
    const own = this.jobs.contexts.of(early);
    const context = { ...own, mirrors: own.mirrors.using(logins), bundles };
    // The claim will meet the same obstacle, and say what it is.
    await job.run(context).catch((err: unknown) => log.debug({ err }, 'an early run ended'));
    this.job = undefined;
    giveBack();
    if (job.signal.aborted) this.waiting.push(early);
    else this.loop.nudge();
  }
}
