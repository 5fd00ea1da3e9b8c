import { setTimeout as sleep } from 'node:timers/promises';
import { GENESIS_HASH, hashOf, type Head } from '@countersign/audit/chain';
import { streams, subjects } from '@countersign/contracts/subjects';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { headers } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Replica } from '../log/replica';
import { Watchers, WHOLE_LOG } from '../log/watchers';
import { Database } from '../store/database';
import { type EventRow, readEvents } from '../store/events';
import { Lease } from '../store/lease';
import { Topology } from './topology';

const PAGE = 1000;
const CHECK_MS = 1000;
const LEASE_MS = 3000;
/** Events that arrive within this time go out together, which keeps the relay out of the way of commands. */
const GATHER_MS = 20;

const lag = new Gauge({
  name: 'countersign_relay_lag_events',
  help: 'Events in the log that are not yet in the stream.',
});

/**
 * Publishes the log so that an event's sequence in the stream is its position. The stream is its own cursor, and each
 * message names the sequence that it must follow, so no failure and no second relay can leave a hole or a double.
 */
@Injectable()
export class Relay implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('relay', CHECK_MS, (stopping) => this.pass(stopping));
  private readonly lease: Lease;
  private cursor: Head = { position: 0, hash: GENESIS_HASH };
  private checkAt = 0;

  constructor(
    private readonly nats: Nats,
    private readonly topology: Topology,
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly watchers: Watchers,
  ) {
    this.lease = new Lease(database, 'relay', LEASE_MS);
  }

  onApplicationBootstrap(): void {
    this.watchers.listen(WHOLE_LOG, () => this.checkAt > 0 && this.loop.nudge());
    this.nats.onReconnect(() => {
      this.checkAt = 0;
      this.loop.nudge();
    });
    this.loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop.stop();
    await this.lease.release().catch((err: unknown) => log.warn({ err }, 'the relay’s lease is left to expire'));
  }

  private async pass(stopping: AbortSignal): Promise<void> {
    await sleep(GATHER_MS);
    try {
      if (!this.nats.connected) return;
      if (performance.now() >= this.checkAt) await this.findCursor();
      if (this.cursor.position >= this.replica.head.position || stopping.aborted || !(await this.lease.take())) return;
      const { position: after, hash } = this.cursor;
      const rows = this.replica.outbox.take(after) ?? (await readEvents(this.database, { after, limit: PAGE }));
      // The log may have been restored, and have grown past the cursor, since the stream was last held against it.
      if (!rows[0]?.event.includes(`"prevhash":"${hash}"`)) await this.findCursor();
      if (this.cursor.position === after) await this.publish(rows);
      if (rows.length === PAGE) this.loop.nudge();
    } catch (error) {
      this.checkAt = 0;
      throw error;
    } finally {
      lag.set(Math.max(0, this.replica.head.position - this.cursor.position));
    }
  }

  /** A stream that does not end in an event of the log, as after a restore, is made anew. */
  private async findCursor(): Promise<void> {
    await this.topology.ensureStreams();
    const manager = await this.topology.manager();
    const { last_seq, messages } = (await manager.streams.info(streams.events)).state;
    const [row] = last_seq > 0 ? await readEvents(this.database, { after: last_seq - 1, limit: 1 }) : [];
    const last = messages > 0 ? await manager.streams.getMessage(streams.events, { seq: last_seq }) : undefined;
    if (last_seq > 0 && (!row || (last && last.string() !== row.event))) {
      log.warn(
        { sequence: last_seq },
        'the event stream does not match the log, and is published again from the start',
      );
      await manager.streams.delete(streams.events);
      return this.findCursor();
    }
    this.cursor = { position: last_seq, hash: row ? hashOf(row.event) : GENESIS_HASH };
    this.checkAt = performance.now() + CHECK_MS;
  }

  /** Only the last message asks for an acknowledgement, since it is stored only if all before it were. */
  private async publish(rows: EventRow[]): Promise<void> {
    const { connection } = this.nats;
    const fenced = headers();
    fenced.set('Content-Type', 'application/cloudevents+json');
    for (const row of rows) {
      const subject = subjects.event(row.type, row.task_id ?? undefined);
      fenced.set('Nats-Expected-Last-Sequence', String(row.position - 1));
      if (row !== rows.at(-1)) connection.publish(subject, Buffer.from(row.event), { headers: fenced });
      else await this.confirm(row, connection.request(subject, row.event, { headers: fenced, timeout: 5000 }));
    }
  }

  private async confirm({ position, event }: EventRow, request: Promise<{ json<Ack>(): Ack }>): Promise<void> {
    const { seq, error } = (await request).json<{ seq: number; error?: { description: string } }>();
    if (error || seq !== position)
      throw new Error(`The stream did not take event ${position}: ${error?.description ?? `stored as ${seq}`}`);
    this.cursor = { position, hash: hashOf(event) };
  }
}
