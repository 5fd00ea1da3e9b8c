import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '../store/database';
import { readHead } from '../store/events';
import { Lease } from '../store/lease';
import { SEARCHED, wordsOf } from './search-text';
import { settledClaims, VERDICT_SUMS } from './settled-claims';
import { KEPT_SECONDS } from './spans';

export const BLOCK_EVENTS = 1000;
/** The position up to which events are in blocks, and counted. */
export const ROLLED_UP = '(SELECT coalesce(max(last), 0) FROM countersign.event_blocks)';

/** The events after that. The upper bound tells the planner that they are a short stretch of the primary key. */
export const NOT_ROLLED_UP = `position > ${ROLLED_UP} AND position <= (SELECT max(position) FROM countersign.events)`;

const BLOCK = `(position + ${BLOCK_EVENTS - 1}) / ${BLOCK_EVENTS} * ${BLOCK_EVENTS}`;
const BLOCKS_AT_ONCE = 20;

/** Only the statement that inserts a block counts its events, so two replicas count nothing twice. */
const ROLL_UP = `WITH seconds AS (
    SELECT ${BLOCK} AS last,
      date_bin('1 second', time, 'epoch') AS second, type, actor, count(*), min(time) AS earliest, max(time) AS latest
    FROM countersign.events WHERE position > $1 AND position <= $2 GROUP BY 1, 2, 3, 4
  ), blocks AS (
    INSERT INTO countersign.event_blocks
    SELECT last, min(earliest), max(latest), array_agg(DISTINCT type), array_agg(DISTINCT actor)
    FROM seconds GROUP BY last ORDER BY last ON CONFLICT DO NOTHING RETURNING last
  ), verdicts AS (
    INSERT INTO countersign.verdict_counts
    SELECT kept, date_bin(kept * interval '1 second', time, 'epoch'), claimant, took,
      sum(claims), sum(rejected), sum(first_claims), sum(first_verified)
    FROM (${settledClaims('position > $1 AND position <= $2')}) AS settled
    JOIN blocks ON last = ${BLOCK}, unnest($3::int[]) AS kept GROUP BY 1, 2, 3, 4
    ON CONFLICT (seconds, time, claimant, took) DO UPDATE SET
      ${VERDICT_SUMS.map((column) => `${column} = verdict_counts.${column} + excluded.${column}`).join(', ')}
  )
  INSERT INTO countersign.event_counts
  SELECT kept, date_bin(kept * interval '1 second', second, 'epoch'), type, actor, sum(count)
  FROM seconds JOIN blocks USING (last), unnest($3::int[]) AS kept GROUP BY 1, 2, 3, 4
  ON CONFLICT (seconds, time, type, actor) DO UPDATE SET count = event_counts.count + excluded.count`;

const NEXT_TEXT = `SELECT last, (SELECT string_agg(${SEARCHED}, ' ') FROM countersign.events
    WHERE position > last - ${BLOCK_EVENTS} AND position <= last) AS text
  FROM (SELECT last FROM countersign.event_blocks WHERE words IS NULL ORDER BY last DESC LIMIT 1) AS block`;

/** Keeps the blocks and the counts up with the log. Queries read what it has not reached from the log itself. */
@Injectable()
export class EventIndex implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop = new Loop('index-events', 1000, () => this.pass());
  private readonly lease: Lease;
  private seen = 0;

  constructor(private readonly database: Database) {
    this.lease = new Lease(database, 'index-events', 30_000);
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop.stop();
    // The lease runs out by itself when Postgres cannot be told.
    await Promise.allSettled([this.lease.release()]);
  }

  private async pass(): Promise<void> {
    if (!(await this.lease.take())) return;
    const { position } = await readHead(this.database);
    const quiet = position === this.seen;
    this.seen = position;
    if (await this.rollUp(position)) this.loop.nudge();
    // Words cost the most, so while events are arriving they get one block a second.
    else if ((await this.indexWords()) && quiet) this.loop.nudge();
  }

  /** Answers whether more blocks are waiting. */
  private async rollUp(head: number): Promise<boolean> {
    const [row] = await this.database.query<{ done: number }>({ text: `SELECT ${ROLLED_UP} AS done` });
    const [done, whole] = [row?.done ?? 0, head - (head % BLOCK_EVENTS)];
    const upTo = Math.min(whole, done + BLOCKS_AT_ONCE * BLOCK_EVENTS);
    if (upTo > done) await this.database.query({ text: ROLL_UP, values: [done, upTo, KEPT_SECONDS] });
    return upTo < whole;
  }

  /** Answers whether there was a block to index. */
  private async indexWords(): Promise<boolean> {
    const [block] = await this.database.query<{ last: number; text: string }>({ text: NEXT_TEXT });
    if (!block) return false;
    const text = 'UPDATE countersign.event_blocks SET words = $2 WHERE last = $1';
    await this.database.query({ text, values: [block.last, wordsOf(block.text).join(' ')] });
    return true;
  }
}
