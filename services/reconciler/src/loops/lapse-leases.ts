import { Client } from '@countersign/client/client';
import type { Output } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { type Action, pages, type Sweep } from '../sweep';

/** A call that takes longer was held up by an outage, in which a worker's heartbeat would not have got through either. */
const OUTAGE_MS = 5000;

/** Puts back the tasks whose leases have run out. Leases are in the log and heartbeats in Postgres, so any replica can. */
@Injectable()
export class LapseLeases implements Sweep {
  readonly name = 'lapse-leases';
  readonly pauseMs = 500;
  /** Since when tasks has answered without an outage. Forgetting it only puts a lapse off. */
  private steadySince?: number;

  constructor(private readonly tasks: Client) {}

  async *find(_: unknown, signal: AbortSignal): AsyncGenerator<Action[]> {
    for await (const lapsed of pages((cursor) => this.list(cursor, signal))) {
      yield lapsed.map((input) => ({ operation: 'lapse_lease', input, reason: 'Its lease has run out.' }));
    }
  }

  private async list(cursor: number | undefined, signal: AbortSignal): Promise<Output<'list_lapsed_leases'>> {
    const asked = performance.now();
    const since = this.steadySince;
    this.steadySince = undefined;
    const steady = (asked - (since ?? asked)) / 1000;
    const page = await this.tasks.call('list_lapsed_leases', { cursor, steady }, { signal, retrySeconds: 0 });
    const wasHeldUp = performance.now() - asked > OUTAGE_MS;
    this.steadySince = wasHeldUp ? performance.now() : (since ?? asked);
    return wasHeldUp ? { items: [] } : page;
  }
}
