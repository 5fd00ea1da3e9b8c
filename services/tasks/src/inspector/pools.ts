import type { Output } from '@countersign/contracts/operations';
import type { Pool } from '@countersign/contracts/operations/inspector';
import { Problem } from '@countersign/contracts/problem';
import { lanes, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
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

/** A pool that no worker has ever joined has no consumer, so its claims show only in the stream. */
async function unopenedPools(manager: JetStreamManager, opened: Map<string, Pool>): Promise<Pool[]> {
  const accounted = [...opened.values()].reduce((total, { queued, running }) => total + queued + running, 0);
  if ((await manager.streams.info(streams.claims)).state.messages <= accounted) return [];
  const { state } = await manager.streams.info(streams.claims, { subjects_filter: subjects.claim('*', '*', '*') });
  const claims = new Map<string, number>();
  for (const [subject, count] of Object.entries(state.subjects ?? {})) {
    const [, , pool = ''] = subject.split('.');
    if (!opened.has(pool)) claims.set(pool, (claims.get(pool) ?? 0) + count);
  }
  return [...claims].map(([pool, queued]) => ({ pool, queued, running: 0, workers: 0 }));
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
    const pools = new Map<string, Pool>();
    const prefixes = lanes.map((lane) => poolConsumer('', lane));
    for await (const consumer of manager.consumers.list(streams.claims)) {
      const prefix = prefixes.find((each) => consumer.name.startsWith(each));
      if (!prefix) continue;
      const pool = consumer.name.slice(prefix.length);
      const { queued = 0, running = 0, workers = 0 } = pools.get(pool) ?? {};
      pools.set(pool, {
        pool,
        queued: queued + consumer.num_pending,
        running: running + consumer.num_ack_pending,
        // A worker keeps one pull open on each lane that it has room in.
        workers: Math.max(workers, consumer.num_waiting),
      });
    }
    return [...pools.values(), ...(await unopenedPools(manager, pools))].sort((a, b) => a.pool.localeCompare(b.pool));
  }
}
