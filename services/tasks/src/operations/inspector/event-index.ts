import { Loop } from '@countersign/runtime/loop';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '../../store/database';
import { readHead } from '../../store/events';
import { Lease } from '../../store/lease';
import { BLOCK, BLOCK_EVENTS, CLAIMS_COUNTED, IN_BLOCK, ROLLED_UP } from '../../store/search/blocks';
import { CLAIMANT, reportedEvents, ROUNDED_TOOK } from '../../store/search/claim-events';
import { SEARCHED, TITLES, wordsOf } from '../../store/search/search-text';
import { KEPT_SECONDS } from '../../store/figures/spans';
import { signatureOf } from '../../store/search/title-signature';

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
  )
  INSERT INTO countersign.event_counts
  SELECT kept, date_bin(kept * interval '1 second', second, 'epoch'), type, actor, sum(count)
  FROM seconds JOIN blocks USING (last), unnest($3::int[]) AS kept GROUP BY 1, 2, 3, 4
  ON CONFLICT (seconds, time, type, actor) DO UPDATE SET count = event_counts.count + excluded.count`;

/** Likewise, only the statement that marks a block counts its claims. */
const COUNT_CLAIMS = `WITH reported AS MATERIALIZED (
    SELECT ${BLOCK} AS last, date_bin('1 second', time, 'epoch') AS second, type, claimant, team, judge,
      CASE WHEN judge IS NOT NULL THEN ${ROUNDED_TOOK} END AS took, count(*), sum(first::int) AS firsts
    FROM (${reportedEvents('position > $1 AND position <= $2')}) AS events GROUP BY 1, 2, 3, 4, 5, 6, 7
  ), blocks AS (
    UPDATE countersign.event_blocks AS block
    SET claimed_from = (SELECT coalesce(min(second), 'infinity') FROM reported WHERE last = block.last)
    WHERE last > $1 AND last <= $2 AND claimed_from IS NULL RETURNING last
  ), spans AS (
    SELECT kept, date_bin(kept * interval '1 second', second, 'epoch') AS time, reported.*
    FROM reported, unnest($3::int[]) AS kept WHERE last = ANY(ARRAY(TABLE blocks))
  ), times AS (
    INSERT INTO countersign.verdict_times
    SELECT kept, time, judge, took, sum(count) FROM spans WHERE judge IS NOT NULL GROUP BY 1, 2, 3, 4
    ON CONFLICT (seconds, time, judge, took) DO UPDATE SET count = verdict_times.count + excluded.count
  )
  INSERT INTO countersign.claim_counts
  SELECT kept, time, type, coalesce(claimant, ''), coalesce(team, ''), sum(count), sum(firsts) FROM spans
  GROUP BY kept, time, type, GROUPING SETS ((claimant, team), ())
  ON CONFLICT (seconds, time, type, claimant, team) DO UPDATE
  SET count = claim_counts.count + excluded.count, firsts = claim_counts.firsts + excluded.firsts`;

const NEXT_TEXT = `SELECT last, (SELECT string_agg(${SEARCHED}, ' ') FROM countersign.events WHERE ${IN_BLOCK}) AS text
  FROM (SELECT last FROM countersign.event_blocks WHERE words IS NULL ORDER BY last DESC LIMIT 1) AS block`;

const NEXT_TITLES = `SELECT last, ${TITLES} AS titles
  FROM (SELECT last FROM countersign.event_blocks WHERE titles IS NULL ORDER BY last DESC LIMIT 1) AS block`;

const INDEX_NAMES = `UPDATE countersign.event_blocks SET titles = $2, title_signature = $3, claimants = (
    SELECT coalesce(jsonb_object_agg(claimant, positions), '{}') FROM (
      SELECT ${CLAIMANT} AS claimant, jsonb_agg(position) AS positions FROM countersign.events WHERE ${IN_BLOCK} GROUP BY 1 OFFSET 0
    ) AS about WHERE claimant IS NOT NULL)
  WHERE last = $1`;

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
    const whole = position - (position % BLOCK_EVENTS);
    if ((await this.advance(ROLL_UP, ROLLED_UP, whole)) || (await this.advance(COUNT_CLAIMS, CLAIMS_COUNTED, whole)))
      return this.loop.nudge();
    // What serves only searches costs the most, so while events are arriving it gets one block a second.
    const indexed = [await this.indexWords(), await this.indexNames()];
    if (indexed.includes(true) && quiet) this.loop.nudge();
  }

  /** Runs a statement on the next blocks after those that it has `reached`. Answers whether more are waiting. */
  private async advance(text: string, reached: string, whole: number): Promise<boolean> {
    const [row] = await this.database.query<{ done: number }>({ text: `SELECT ${reached} AS done` });
    const done = row?.done ?? 0;
    const upTo = Math.min(whole, done + BLOCKS_AT_ONCE * BLOCK_EVENTS);
    if (upTo > done) await this.database.query({ text, values: [done, upTo, KEPT_SECONDS] });
    return upTo < whole;
  }

  /** Answers whether there was a block to index. */
  private async indexNames(): Promise<boolean> {
    const [block] = await this.database.query<{ last: number; titles: string }>({ text: NEXT_TITLES });
    if (!block) return false;
    await this.database.query({ text: INDEX_NAMES, values: [block.last, block.titles, signatureOf(block.titles)] });
    return true;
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
