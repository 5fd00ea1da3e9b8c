import type { Output } from '@countersign/contracts/operations';
import type { Pool } from '@countersign/contracts/operations/inspector';
import { Problem } from '@countersign/contracts/problem';
import { lanes, poolConsumer, queuedOn, streams, subjects } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import type { JetStreamManager } from '@nats-io/jetstream';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Handles } from '../doors/handles';
import { Topology } from '../relay/topology';

const GAUGES = [
  ['queued', 'countersign_pool_queued_claims', 'Claims that no worker has taken yet.'],
  ['running', 'countersign_pool_running_claims', 'Claims that a worker has taken and not finished.'],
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

/** Each pool's queues, as JetStream sees them. */
@Injectable()
export class Pools implements OnModuleInit {
  private reading?: Promise<Pool[]>;

  constructor(
    private readonly topology: Topology,
    private readonly nats: Nats,
  ) {}

  onModuleInit(): void {
    // Without NATS the gauges are absent, and the rest of the scrape still arrives.
    const pools = (): Promise<Pool[]> => this.current().catch(() => []);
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
  async list(): Promise<Output<'list_pools'>> {
    try {
      return { pools: await this.current() };
    } catch (error) {
      throw new Problem('E_UNAVAILABLE', `The queues cannot be read from NATS: ${(error as Error).message}.`);
    }
  }

  private current(): Promise<Pool[]> {
    return (this.reading ??= this.read().finally(() => (this.reading = undefined)));
  }

  private async read(): Promise<Pool[]> {
    if (!this.nats.connected) throw new Error('the connection is down');
    const manager = await this.topology.manager();
    const queues = await claimsByQueue(manager);
    const pools = new Map<string, Pool>();
    const add = (pool: string, claims: number, taken = 0, pulls = 0): void => {
      const { queued = 0, running = 0, workers = 0 } = pools.get(pool) ?? {};
      // A worker keeps one pull open on each lane that it has room in.
      pools.set(pool, {
        pool,
        queued: queued + claims - taken,
        running: running + taken,
        workers: Math.max(workers, pulls),
      });
    };
    const prefixes = lanes.map((lane) => poolConsumer('', lane));
    for await (const { name, num_pending, num_ack_pending, num_waiting } of manager.consumers.list(streams.claims)) {
      const prefix = prefixes.find((each) => name.startsWith(each));
      if (!prefix) continue;
      const claims = queues.get(name)?.claims ?? 0;
      queues.delete(name);
      // JetStream counts messages, and one may hold several claims.
      const taken = Math.round((claims * num_ack_pending) / Math.max(1, num_ack_pending + num_pending));
      add(name.slice(prefix.length), claims, taken, num_waiting);
    }
    for (const { pool, claims } of queues.values()) add(pool, claims);
    return [...pools.values()].sort((a, b) => a.pool.localeCompare(b.pool));
  }
}
