import { setTimeout as sleep } from 'node:timers/promises';
import { type Lane, poolConsumer, queuedOn, streams, subjects } from '@countersign/contracts/subjects';
import { mayUse } from '@countersign/domain/pools';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { jetstream, type JetStreamManager } from '@nats-io/jetstream';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Replica } from '../log/replica';
import { nextQueued, queueOf, removeQueued, roomIn } from './queued';
import { Topology } from './topology';

/** How soon a worker's next claim is replaced. */
const FEED_MS = 100;
/** Runs can be shorter than that, so for as long after a release the queues are looked at this often. */
const BRISK_MS = 5;
/** How soon runs are found that another replica held, and did not live to release. */
const LIST_MS = 5000;

interface Held {
  pool: string;
  lane: Lane;
  project: string;
  taskIds: string[];
}

interface Line {
  pool: string;
  lane: Lane;
  /** Those that may have runs held, the one whose turn it is first. */
  projects: Set<string>;
}

/**
 * Makes a shared pool fair. Its runs are held by project, and its queue is kept short and filled from each project in turn.
 * Any number of replicas may do so at once.
 */
@Injectable()
export class Turns implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly feeding = new Loop('take-turns', FEED_MS, () => this.feedAll());
  private readonly listing = new Loop('list-held-runs', LIST_MS, () => this.list());
  private readonly lines = new Map<string, Line>();
  private releasedAt = -Infinity;

  constructor(
    private readonly nats: Nats,
    private readonly topology: Topology,
    private readonly replica: Replica,
  ) {}

  onApplicationBootstrap(): void {
    this.listing.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.listing.stop(), this.feeding.stop()]);
  }

  /** Answers once the runs are stored. */
  async hold({ pool, lane, project, taskIds }: Held, body: string | Uint8Array): Promise<void> {
    await jetstream(this.nats.connection).publish(subjects.held(pool, lane, project, ...taskIds), body);
    this.expect(pool, lane, project);
  }

  private expect(pool: string, lane: Lane, project: string): void {
    const key = poolConsumer(pool, lane);
    const line = this.lines.get(key) ?? { pool, lane, projects: new Set<string>() };
    this.lines.set(key, line);
    line.projects.add(project);
    this.feeding.start();
    this.feeding.nudge();
  }

  private async list(): Promise<void> {
    if (this.replica.installation.projects.size === 1 || !this.nats.connected) return;
    const manager = await this.topology.manager();
    const { state } = await manager.streams.info(streams.claims, {
      subjects_filter: subjects.held('*', '*', '*', '*'),
    });
    for (const { pool, lane, heldFor } of Object.keys(state.subjects ?? {}).map(queuedOn))
      if (heldFor !== undefined) this.expect(pool, lane, heldFor);
  }

  private async feedAll(): Promise<void> {
    const lines = [...this.lines.values()].filter(({ projects }) => projects.size > 0);
    if (lines.length === 0 || !this.nats.connected) return;
    const manager = await this.topology.manager();
    const started = performance.now();
    await Promise.all(lines.map((line) => this.feed(manager, line)));
    if (this.releasedAt < started - FEED_MS) return;
    if (this.releasedAt < started) await sleep(BRISK_MS);
    this.feeding.nudge();
  }

  private async feed(manager: JetStreamManager, { pool, lane, projects }: Line): Promise<void> {
    const queue = await queueOf(manager, pool, lane);
    // The next listing brings these back, by when a worker may have opened the pool.
    if (!queue) return projects.clear();
    let room = roomIn(queue);
    // A set is walked in the order of adding, also of what is added meanwhile.
    for (const project of projects) {
      if (room <= 0) return;
      projects.delete(project);
      const message = await nextQueued(manager, subjects.held(pool, lane, project, '*'));
      if (!message) continue;
      projects.add(project);
      const queued = subjects.claim(pool, lane, ...queuedOn(message.subject).taskIds);
      // Removing comes first, so that no run is queued twice. The reconciler restarts one that is lost between.
      if ((await removeQueued(manager, message)) && mayUse(this.replica.registryOf({ project }), pool))
        await jetstream(this.nats.connection).publish(queued, message.data);
      room--;
      this.releasedAt = performance.now();
    }
  }
}
