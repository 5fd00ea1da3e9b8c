import { setTimeout as sleep } from 'node:timers/promises';
import { GENESIS_HASH, hashOf, type Head } from '@countersign/audit/chain';
import { log } from '@countersign/runtime/log';
import { Loop } from '@countersign/runtime/loop';
import type { Nats } from '@countersign/runtime/nats';
import type { JetStreamManager } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import type { Replica } from '../log/replica';
import type { Database } from '../store/database';
import { type EventRow, readEvents } from '../store/events';
import { Lease } from '../store/lease';
import { type Edition, withheld } from './editions';

const PAGE = 1000;
const CHECK_MS = 1000;
const LEASE_MS = 3000;
/** Events that arrive within this time go out together, which keeps the relay out of the way of commands. */
const GATHER_MS = 20;

export interface Outlet {
  /** Of its loop and its lease. */
  name: string;
  stream: string;
  isWanted(): boolean;
  /** Creates the stream if it is missing. */
  open(): Promise<JetStreamManager>;
  /** The events that follow a position, if they are at hand without Postgres. */
  recent?(after: number): EventRow[] | undefined;
  editionOf(row: EventRow): Edition;
}

/**
 * Publishes the log so that an event's sequence in the stream is its position. The stream is its own cursor, and each
 * message names the sequence that it must follow, so no failure and no second relay can leave a hole or a double.
 */
export class StreamRelay {
  private readonly loop: Loop;
  private readonly lease: Lease;
  private cursor: Head = { position: 0, hash: GENESIS_HASH };
  private checkAt = 0;

  constructor(
    private readonly outlet: Outlet,
    private readonly nats: Nats,
    private readonly database: Database,
    private readonly replica: Replica,
  ) {
    this.loop = new Loop(outlet.name, CHECK_MS, (stopping) => this.pass(stopping));
    this.lease = new Lease(database, outlet.name, LEASE_MS);
  }

  get lag(): number {
    return this.outlet.isWanted() ? Math.max(0, this.replica.head.position - this.cursor.position) : 0;
  }

  start(): void {
    this.nats.onReconnect(() => {
      this.checkAt = 0;
      this.loop.nudge();
    });
    this.loop.start();
  }

  /** A relay whose last pass failed keeps to its pause. */
  nudge(): void {
    if (this.checkAt > 0) this.loop.nudge();
  }

  async stop(): Promise<void> {
    await this.loop.stop();
    await this.lease.release().catch((err: unknown) => log.warn({ err }, 'the relay’s lease is left to expire'));
  }

  private async pass(stopping: AbortSignal): Promise<void> {
    if (!this.outlet.isWanted()) return;
    await sleep(GATHER_MS);
    try {
      if (!this.nats.connected) return;
      if (performance.now() >= this.checkAt) await this.findCursor();
      if (this.cursor.position >= this.replica.head.position || stopping.aborted || !(await this.lease.take())) return;
      const { position: after, hash } = this.cursor;
      // Past its head, the replica would not know of a project that has been created.
      const upTo = this.replica.head.position;
      const rows = this.outlet.recent?.(after) ?? (await readEvents(this.database, { after, upTo, limit: PAGE }));
      // The log may have been restored, and have grown past the cursor, since the stream was last held against it.
      if (!rows[0]?.event.includes(`"prevhash":"${hash}"`)) await this.findCursor();
      if (this.cursor.position === after) await this.publish(rows);
      if (rows.length === PAGE) this.loop.nudge();
    } catch (error) {
      this.checkAt = 0;
      throw error;
    }
  }

  /** A stream that does not end in an event of the log, as after a restore, is made anew. */
  private async findCursor(): Promise<void> {
    const { stream } = this.outlet;
    const manager = await this.outlet.open();
    const { last_seq, messages } = (await manager.streams.info(stream)).state;
    const [row] = last_seq > 0 ? await readEvents(this.database, { after: last_seq - 1, limit: 1 }) : [];
    const last = messages > 0 ? await manager.streams.getMessage(stream, { seq: last_seq }) : undefined;
    if (last_seq > 0 && (!row || (last && ![row.event, withheld(row).body].includes(last.string())))) {
      log.warn(
        { stream, sequence: last_seq },
        'the event stream does not match the log, and is published again from the start',
      );
      await manager.streams.delete(stream);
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
      const { subject, body } = this.outlet.editionOf(row);
      fenced.set('Nats-Expected-Last-Sequence', String(row.position - 1));
      if (row !== rows.at(-1)) connection.publish(subject, Buffer.from(body), { headers: fenced });
      else await this.confirm(row, connection.request(subject, body, { headers: fenced, timeout: 5000 }));
    }
  }

  private async confirm({ position, event }: EventRow, request: Promise<{ json<Ack>(): Ack }>): Promise<void> {
    const { seq, error } = (await request).json<{ seq: number; error?: { description: string } }>();
    if (error || seq !== position)
      throw new Error(`The stream did not take event ${position}: ${error?.description ?? `stored as ${seq}`}`);
    this.cursor = { position, hash: hashOf(event) };
  }
}
