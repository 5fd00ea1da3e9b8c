import { DEFAULT_PROJECT, type Pool } from '@countersign/contracts/project';
import type { Dispatch, Job } from '@countersign/contracts/run';
import { type Lane, lanes, queuedOn, subjects } from '@countersign/contracts/subjects';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import type { JetStreamManager, StoredMsg } from '@nats-io/jetstream';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { MOST_RELEASED, nextQueued, queueOf, removeQueued } from './queued';
import { Topology } from './topology';
import { Turns } from './turns';
import { voidRuns } from './void-runs';

const LOOK_MS = 1000;

async function* queuedFrom(manager: JetStreamManager, filter: string): AsyncGenerator<StoredMsg> {
  for (let message = await nextQueued(manager, filter); message;) {
    yield message;
    message = await nextQueued(manager, filter, message.seq + 1);
  }
}

/**
 * Brings a pool's queues in line with its projects whenever those change. What a project that lost the pool has queued is
 * dropped and ended, and a backlog from before the pool was shared waits for its turns like any other.
 */
@Injectable()
export class QueueKeeper implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('keep-queues', LOOK_MS, () => this.look());
  /** By pool, the projects with which its queues were last brought in line. */
  private readonly kept = new Map<string, string>();

  constructor(
    private readonly nats: Nats,
    private readonly topology: Topology,
    private readonly replica: Replica,
    private readonly turns: Turns,
    writer: Writer,
  ) {
    writer.onStored(({ events }) => events[0]?.type === 'pool.saved' && this.loop.nudge());
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async look(): Promise<void> {
    const { pools, projects } = this.replica.installation;
    for (const pool of pools.values()) {
      const isEveryones = projects.size === 1 && pool.projects.length === 1;
      if (!isEveryones && this.kept.get(pool.name) !== pool.projects.join()) {
        if (!this.nats.connected) return;
        const manager = await this.topology.manager();
        for (const lane of lanes) await this.keep(manager, pool, lane);
      }
      this.kept.set(pool.name, pool.projects.join());
    }
  }

  private async keep(manager: JetStreamManager, { name, projects }: Pool, lane: Lane): Promise<void> {
    const queue = await queueOf(manager, name, lane);
    let waiting = 0;
    for (const filter of [subjects.claim(name, lane, '*'), subjects.held(name, lane, '*', '*')]) {
      for await (const message of queuedFrom(manager, filter)) {
        const jobs = message.json<(Job | Dispatch)[]>();
        const project = jobs[0]?.project ?? DEFAULT_PROJECT;
        const runs = jobs.filter((job): job is Dispatch => 'task_id' in job);
        const { heldFor, taskIds } = queuedOn(message.subject);
        const isWaiting = heldFor === undefined && message.seq > (queue?.delivered.stream_seq ?? 0);
        if (!projects.includes(project)) {
          for (const { task_id, claim, run } of runs) voidRuns(this.nats, name, { task_id, claim, run: run + 1 });
          await removeQueued(manager, message);
        } else if (isWaiting && projects.length > 1 && ++waiting > MOST_RELEASED) {
          if (await removeQueued(manager, message))
            await this.turns.hold({ pool: name, lane, project, taskIds }, message.data);
        }
      }
    }
  }
}
