import { Client } from '@countersign/client/client';
import type { Output } from '@countersign/contracts/operations';
import { lanes, poolConsumer, streams } from '@countersign/contracts/subjects';
import { Nats } from '@countersign/runtime/nats';
import { JetStreamApiCodes, JetStreamApiError, jetstreamManager } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings';
import { type Queue, Vitals } from './vitals';

type Needed = Output<'list_needed_pools'>['pools'][number];

const MISSING: number[] = [JetStreamApiCodes.ConsumerNotFound, JetStreamApiCodes.StreamNotFound];

/** Opens an incident in each project whose claims wait for a pool with no worker, and closes it when either has changed. */
@Injectable()
export class PoolWatch {
  private vitals = new Map<string, Vitals>();

  constructor(
    private readonly tasks: Client,
    private readonly nats: Nats,
    private readonly settings: Settings,
  ) {
    // Workers need time to come back too, and the queues' counters may have started again.
    nats.onReconnect(() => this.vitals.clear());
  }

  async look(signal: AbortSignal): Promise<void> {
    const { pools } = await this.tasks.call('list_needed_pools', {}, { signal });
    const patienceMs = this.settings.env.COUNTERSIGN_POOL_DOWN_AFTER * 1000;
    this.vitals = new Map(pools.map(({ pool }) => [pool, this.vitals.get(pool) ?? new Vitals(patienceMs)]));
    for (const [pool, vitals] of [...this.vitals]) {
      const state = vitals.observe(await this.queuesOf(pool), Date.now());
      for (const needed of pools.filter((each) => each.pool === pool)) await this.judge(needed, state);
    }
  }

  private async judge(
    { pool, project, claims, last_incident }: Needed,
    state: ReturnType<Vitals['observe']>,
  ): Promise<void> {
    if (last_incident?.open) {
      if (state === 'alive' || claims === 0) await this.tasks.call('close_notice', { notice_id: last_incident.id });
    } else if (state === 'down') {
      const detail = `No worker of the pool ${pool} is taking claims, and ${claims} ${claims === 1 ? 'is' : 'are'} waiting.`;
      // Every replica names the same occasion, the incident before, so only one opens the next.
      await this.tasks.call('open_notice', {
        kind: 'pool_down',
        project,
        pool,
        occasion: last_incident?.id ?? '',
        detail,
      });
    }
  }

  private async queuesOf(pool: string): Promise<Queue[]> {
    const { consumers } = await jetstreamManager(this.nats.connection, { checkAPI: false });
    return Promise.all(
      lanes.map(async (lane) => {
        try {
          const info = await consumers.info(streams.claims, poolConsumer(pool, lane));
          return { pulls: info.num_waiting, held: info.num_ack_pending, taken: info.delivered.consumer_seq };
        } catch (error) {
          if (error instanceof JetStreamApiError && MISSING.includes(error.code))
            return { pulls: 0, held: 0, taken: 0 };
          throw error;
        }
      }),
    );
  }
}
