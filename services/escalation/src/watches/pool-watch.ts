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

/** Opens one incident for a pool that has claims to run and no worker, and closes it when either has changed. */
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
    const watched = pools.map((needed) => [needed, this.vitals.get(needed.pool) ?? new Vitals(patienceMs)] as const);
    this.vitals = new Map(watched.map(([{ pool }, vitals]) => [pool, vitals]));
    for (const [needed, vitals] of watched) await this.judge(needed, vitals);
  }

  private async judge({ pool, claims, last_incident }: Needed, vitals: Vitals): Promise<void> {
    const state = vitals.observe(await this.queuesOf(pool), Date.now());
    if (last_incident?.open) {
      if (state === 'alive' || claims === 0) await this.tasks.call('close_notice', { notice_id: last_incident.id });
    } else if (state === 'down') {
      const detail = `No worker of the pool ${pool} is taking claims, and ${claims} ${claims === 1 ? 'is' : 'are'} waiting.`;
      // Every replica names the same occasion, the incident before, so only one opens the next.
      await this.tasks.call('open_notice', { kind: 'pool_down', pool, occasion: last_incident?.id ?? '', detail });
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
