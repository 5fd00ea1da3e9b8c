import { Client } from '@countersign/client/client';
import type { Output } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Counter } from 'prom-client';
import { FindEvidence } from './loops/find-evidence';
import { FollowBranches } from './loops/follow-branches';
import { LapseLeases } from './loops/lapse-leases';
import { MarkAbandoned } from './loops/mark-abandoned';
import { RestartLostRuns } from './loops/restart-lost-runs';
import { StartRechecks } from './loops/start-rechecks';
import { WatchRedBranches } from './loops/watch-red-branches';
import { Pace } from './pace';
import type { Action, Sweep } from './sweep';

const TICK_MS = 500;
const LISTED = 200;
const REASON_LENGTH = 400;

const actionsTaken = new Counter({
  name: 'countersign_reconciler_actions_total',
  help: 'Commands of the reconciler that changed the board.',
  labelNames: ['operation'],
});

const subjectOf = (input: Action['input']): string => ('task_id' in input ? input.task_id : input.repository);

/** Runs each sweep in a loop of its own, and carries out what they find. */
@Injectable()
export class Sweeper implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly sweeps: Sweep[];
  private readonly loops: Loop[];
  private readonly stopping = new AbortController();
  /** What stays out of reach is logged once an hour, not once a sweep. */
  private readonly logged = new LRUCache<string, true>({ max: 1000, ttl: 3_600_000 });

  constructor(
    private readonly tasks: Client,
    private readonly nats: Nats,
    runs: RestartLostRuns,
    evidence: FindEvidence,
    abandoned: MarkAbandoned,
    leases: LapseLeases,
    branches: FollowBranches,
    rechecks: StartRechecks,
    red: WatchRedBranches,
  ) {
    this.sweeps = [runs, abandoned, leases, evidence, branches, rechecks, red];
    this.loops = this.sweeps.map((sweep) => this.loopOf(sweep));
  }

  onApplicationBootstrap(): void {
    for (const loop of this.loops) loop.start();
  }

  /** Every action is one command, so a sweep can be dropped at any point. */
  onModuleDestroy(): void {
    this.stopping.abort();
    for (const loop of this.loops) void loop.stop();
  }

  /** Every sweep once, now. */
  async sweepAll(dryRun = false): Promise<Output<'reconcile'>> {
    const report: Output<'reconcile'> = { total: 0, actions: [], skipped: [] };
    const skip = (reason: string): void => {
      if (report.skipped.length < LISTED) report.skipped.push(reason.slice(0, REASON_LENGTH));
    };
    for (const sweep of this.sweeps) {
      try {
        for await (const found of sweep.find(skip, this.stopping.signal)) {
          for (const { operation, input, reason } of dryRun ? found : await this.carryOut(found)) {
            if (report.total++ < LISTED)
              report.actions.push({ task_id: subjectOf(input), operation, reason: reason.slice(0, REASON_LENGTH) });
          }
        }
      } catch (error) {
        skip(`${sweep.name}: ${(error as Error).message}`);
      }
    }
    return report;
  }

  private loopOf(sweep: Sweep): Loop {
    const pace = new Pace();
    let dueAt = 0;
    return new Loop(sweep.name, TICK_MS, async (signal) => {
      if (!this.nats.connected || !((await sweep.isUrgent?.()) || performance.now() >= dueAt)) return;
      const started = performance.now();
      for await (const found of sweep.find((reason) => this.logOnce(reason), signal)) await this.carryOut(found);
      const rest = pace.restAfter(performance.now() - started);
      dueAt = performance.now() + Math.max(sweep.pauseMs, rest);
    });
  }

  /** Answers with the actions that took effect. One that tasks refuses does not hold up the others. */
  private async carryOut(actions: Action[]): Promise<Action[]> {
    const taken = await Promise.all(
      actions.map(async (action) => {
        const { operation, input, reason } = action;
        try {
          if (!(await this.tasks.call(operation, input, { signal: this.stopping.signal })).acted) return [];
        } catch (error) {
          if (!(error instanceof Problem) || error.retryable) throw error;
          this.logOnce(`${operation} was refused for ${subjectOf(input)}: ${error.message}`);
          return [];
        }
        actionsTaken.inc({ operation });
        log.info({ operation, task_id: subjectOf(input) }, reason);
        return [action];
      }),
    );
    return taken.flat();
  }

  private logOnce(reason: string): void {
    if (this.logged.has(reason)) return;
    this.logged.set(reason, true);
    log.warn(reason);
  }
}
