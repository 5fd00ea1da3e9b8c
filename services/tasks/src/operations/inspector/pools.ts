import type { Output } from '@countersign/contracts/operations';
import type { Pool } from '@countersign/contracts/operations/inspector';
import { Problem } from '@countersign/contracts/problem';
import { PROGRESS_MS } from '@countersign/contracts/progress';
import { lanes, poolConsumer, queuedOn, streams, subjects } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import type { JetStreamManager } from '@nats-io/jetstream';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Handles } from '../handles';
import { Topology } from '../../relay/topology';
import { Database } from '../../store/database';
import { readFreshProgress } from '../../store/progress';
import { WAITING_BY_POOL } from '../../store/waiting-claims';

type Reading = Output<'list_pools'>;
/** A pool is `opened` once it is configured or a worker has joined it. */
type Queues = Pool & { opened: boolean };

const RUNS_LISTED = 200;
/** A worker that took a claim this recently has not had to say what it is doing yet. */
const JUST_TAKEN_MS = 2 * PROGRESS_MS;

const GAUGES = [
  ['queued', 'countersign_pool_queued_claims', 'Claims that no live worker holds.'],
  ['running', 'countersign_pool_running_claims', 'Claims that a live worker has taken and not finished.'],
  ['workers', 'countersign_pool_workers', 'Workers that are asking for claims.'],
] as const;

/** The claims in each pool's queues, taken or not. A pool that no worker has ever joined shows only here. */
async function claimsByQueue(manager: JetStreamManager): Promise<Map<string, { pool: string; claims: number }>> {
  const { state } = await manager.streams.info(streams.claims, { subjects_filter: subjects.claim('*', '*', '*') });
  const queues = new Map<string, { pool: string; claims: number }>();
  for (const [subject, messages] of Object.entries(state.subjects ?? {})) {
    const { pool, lane, taskIds } = queuedOn(subject);
    const name = poolConsumer(pool, lane);
    queues.set(name, { pool, claims: (queues.get(name)?.claims ?? 0) + messages * taskIds.length });
  }
  return queues;
}

/** Each pool's queues, as JetStream sees them, and what its workers are doing. */
@Injectable()
export class Pools implements OnModuleInit {
  private reading?: Promise<Reading>;

  constructor(
    private readonly topology: Topology,
    private readonly nats: Nats,
    private readonly database: Database,
  ) {}

  onModuleInit(): void {
    // Without NATS or Postgres the gauges are absent, and the rest of the scrape still arrives.
    const pools = (): Promise<Pool[]> =>
      this.current().then(
        (reading) => reading.pools,
        () => [],
      );
    for (const [field, name, help] of GAUGES) {
      new Gauge({
        name,
        help,
        labelNames: ['pool'],
        async collect() {
          const current = await pools();
          this.reset();
          for (const pool of current) this.set({ pool: pool.pool }, pool[field]);
        },
      });
    }
  }

  @Handles('list_pools')
  current(): Promise<Reading> {
    return (this.reading ??= this.read().finally(() => (this.reading = undefined)));
  }

  private async read(): Promise<Reading> {
    const heard = await readFreshProgress(this.database);
    const pools = await this.readQueues(heard.pools).catch(({ message }: Error) => {
      throw new Problem('E_UNAVAILABLE', `The queues cannot be read from NATS: ${message}.`);
    });
    const runs = heard.runs.sort((a, b) => a.started_at.localeCompare(b.started_at)).slice(0, RUNS_LISTED);
    return { pools: (await this.withoutTheDead(pools)).sort((a, b) => a.pool.localeCompare(b.pool)), runs };
  }

  /**
   * Only a worker clears a queue. Without one, a dead worker's claims would seem to run, and a cancelled task's to
   * wait, for ever. So the tasks say how many claims such a pool has.
   */
  private async withoutTheDead(pools: Queues[]): Promise<Pool[]> {
    const stalled = pools.some(({ alive, queued, running }) => !alive && queued + running > 0);
    const waiting = stalled
      ? await this.database.query<{ pool: string; claims: number }>({ text: WAITING_BY_POOL })
      : [];
    return pools.flatMap(({ opened, ...pool }) => {
      if (pool.alive) return pool;
      const queued = Math.min(pool.queued + pool.running, waiting.find((each) => each.pool === pool.pool)?.claims ?? 0);
      return opened || queued > 0 ? { ...pool, queued, running: 0 } : [];
    });
  }

  private async readQueues(heardFrom: Set<string>): Promise<Queues[]> {
    if (!this.nats.connected) throw new Error('the connection is down');
    const manager = await this.topology.manager();
    const queues = await claimsByQueue(manager);
    const pools = new Map<string, Pool>();
    const add = (pool: string, claims: number, taken = 0, pulls = 0, justTook = false): void => {
      const { queued = 0, running = 0, workers = 0, alive = heardFrom.has(pool) } = pools.get(pool) ?? {};
      // A worker keeps one pull open on each lane that it has room in.
      pools.set(pool, {
        pool,
        queued: queued + claims - taken,
        running: running + taken,
        workers: Math.max(workers, pulls),
        alive: alive || pulls > 0 || justTook,
      });
    };
    const prefixes = lanes.map((lane) => poolConsumer('', lane));
    for await (const consumer of manager.consumers.list(streams.claims)) {
      const { name, num_pending, num_ack_pending, num_waiting, delivered } = consumer;
      const prefix = prefixes.find((each) => name.startsWith(each));
      if (!prefix) continue;
      const claims = queues.get(name)?.claims ?? 0;
      queues.delete(name);
      // JetStream counts messages, and one may hold several claims.
      const taken = Math.round((claims * num_ack_pending) / Math.max(1, num_ack_pending + num_pending));
      // The client's types call `last_active` a number, and the server sends a date.
      const justTook = Date.now() - new Date(delivered.last_active).getTime() < JUST_TAKEN_MS;
      add(name.slice(prefix.length), claims, taken, num_waiting, justTook);
    }
    const opened = new Set(pools.keys());
    for (const { pool, claims } of queues.values()) add(pool, claims);
    return [...pools.values()].map((pool) => ({ ...pool, opened: opened.has(pool.pool) }));
  }
}
