import { Client } from '@countersign/client/client';
import type { OverdueRun } from '@countersign/contracts/operations/reconciler';
import { ALL_QUEUED, queuedOn, streams } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import { jetstreamManager, type StreamInfo } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { type Action, pages, type Sweep } from '../sweep';

/** Runs that started just before the queue was lost become overdue only a little later. */
const ALERT_MS = 5000;
/** How many runs are held against one listing of the queue, and how many are then restarted at once. */
const RUNS_PER_LISTING = 20_000;
const RESTARTS_AT_ONCE = 500;

const restart = ({ task_id, claim, run, inconclusive }: OverdueRun): Action => ({
  operation: 'restart_run',
  input: { task_id, claim, run },
  reason: `Run ${run} ${inconclusive ? 'was inconclusive and is due again' : 'is neither queued nor running'}.`,
});

/**
 * A run's message stays in the queue until tasks has stored its result. So the board is read first and the queue after:
 * a run that is in neither was lost, or has finished since, and then tasks ignores the restart.
 */
@Injectable()
export class RestartLostRuns implements Sweep {
  readonly name = 'restart-lost-runs';
  readonly pauseMs = 500;
  /** When the queue was made, and its leader. Around a change of either, dispatches are lost. */
  private queueSeen?: string;
  private alertUntil = 0;

  constructor(
    private readonly tasks: Client,
    private readonly nats: Nats,
  ) {
    nats.onReconnect(() => (this.queueSeen = undefined));
  }

  async isUrgent(): Promise<boolean> {
    const before = this.queueSeen;
    // Forgotten first, so that a queue that does not answer counts as changed once it does.
    this.queueSeen = undefined;
    const { created, cluster } = await this.queueInfo();
    this.queueSeen = `${created} ${cluster?.leader}`;
    if (this.queueSeen !== before) this.alertUntil = performance.now() + ALERT_MS;
    return performance.now() < this.alertUntil;
  }

  async *find(_: unknown, signal: AbortSignal): AsyncGenerator<Action[]> {
    const unfinished: OverdueRun[] = [];
    for await (const runs of pages((cursor) => this.tasks.call('list_overdue_runs', { cursor }, { signal }))) {
      yield runs.filter((run) => run.inconclusive).map(restart);
      unfinished.push(...runs.filter((run) => !run.inconclusive));
      if (unfinished.length >= RUNS_PER_LISTING) yield* this.restartLost(unfinished.splice(0));
    }
    yield* this.restartLost(unfinished);
  }

  private async *restartLost(runs: OverdueRun[]): AsyncGenerator<Action[]> {
    // A long listing comes in pages, and can pass over a subject when the queue moves meanwhile. So it is asked twice.
    const lost = await this.notQueued(await this.notQueued(runs));
    while (lost.length > 0) yield lost.splice(0, RESTARTS_AT_ONCE).map(restart);
  }

  private async notQueued(runs: OverdueRun[]): Promise<OverdueRun[]> {
    if (runs.length === 0) return runs;
    const listed = (await this.queueInfo(ALL_QUEUED)).state.subjects ?? {};
    const queued = new Set(Object.keys(listed).flatMap((subject) => queuedOn(subject).taskIds));
    return runs.filter(({ task_id }) => !queued.has(task_id));
  }

  /** Throws unless the queue's leader answers: not knowing where a run is does not make it lost. */
  private async queueInfo(subjects_filter?: string): Promise<StreamInfo> {
    const manager = await jetstreamManager(this.nats.connection, { checkAPI: false, timeout: 3000 });
    const info = await manager.streams.info(streams.claims, subjects_filter ? { subjects_filter } : undefined);
    if (info.cluster?.name && !info.cluster.leader) throw new Error('The queue of claims has no leader.');
    return info;
  }
}
