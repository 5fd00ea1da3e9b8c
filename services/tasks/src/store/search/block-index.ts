import { Injectable } from '@nestjs/common';
import { Database } from '../database';
import { readHead } from '../events';
import { KEPT_SECONDS } from '../figures/spans';
import { Lease } from '../lease';
import { withTables } from '../reads';
import { BLOCK, BLOCK_EVENTS, CLAIMS_COUNTED, IN_OWN_BLOCK, ROLLED_UP } from './blocks';
import { CLAIMANT, reportedEvents, ROUNDED_TOOK } from './claim-events';
import { SEARCHED, titlesOf, wordsOf } from './search-text';
import { signatureOf } from './title-signature';

const BLOCKS_AT_ONCE = 20;

/** Only the statement that inserts a block counts its events, so two replicas count nothing twice. */
const ROLL_UP = `WITH seconds AS (
    SELECT ${BLOCK} AS last, project,
      date_bin('1 second', time, 'epoch') AS second, type, actor, count(*), min(time) AS earliest, max(time) AS latest
    FROM events WHERE position > $1 AND position <= $2 GROUP BY 1, 2, 3, 4, 5
  ), blocks AS (
    INSERT INTO countersign.event_blocks (last, project, size, earliest, latest, types, actors)
    SELECT last, project, sum(count), min(earliest), max(latest), array_agg(DISTINCT type), array_agg(DISTINCT actor)
    FROM seconds GROUP BY last, project ORDER BY last, project ON CONFLICT DO NOTHING RETURNING last, project
  )
  INSERT INTO countersign.event_counts AS counted (seconds, time, project, type, actor, count)
  SELECT kept, date_bin(kept * interval '1 second', second, 'epoch'), project, type, actor, sum(count)
  FROM seconds JOIN blocks USING (last, project), unnest($3::int[]) AS kept GROUP BY 1, 2, 3, 4, 5
  ON CONFLICT (seconds, time, project, type, actor) DO UPDATE SET count = counted.count + excluded.count`;

/** Likewise, only the statement that marks a block counts its claims. */
const COUNT_CLAIMS = `WITH reported AS MATERIALIZED (
    SELECT ${BLOCK} AS last, project, date_bin('1 second', time, 'epoch') AS second, type, claimant, team, judge,
      CASE WHEN judge IS NOT NULL THEN ${ROUNDED_TOOK} END AS took, count(*), sum(first::int) AS firsts
    FROM (${reportedEvents('position > $1 AND position <= $2')}) AS events GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
  ), blocks AS (
    UPDATE countersign.event_blocks AS block SET claimed_from = (
      SELECT coalesce(min(second), 'infinity') FROM reported WHERE last = block.last AND project = block.project)
    WHERE last > $1 AND last <= $2 AND claimed_from IS NULL RETURNING last
  ), spans AS (
    SELECT kept, date_bin(kept * interval '1 second', second, 'epoch') AS time, reported.*
    FROM reported, unnest($3::int[]) AS kept WHERE last = ANY(ARRAY(SELECT DISTINCT last FROM blocks))
  ), times AS (
    INSERT INTO countersign.verdict_times AS counted
    SELECT kept, time, project, judge, took, sum(count) FROM spans WHERE judge IS NOT NULL GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (seconds, time, project, judge, took) DO UPDATE SET count = counted.count + excluded.count
  )
  INSERT INTO countersign.claim_counts AS counted
  SELECT kept, time, project, type, coalesce(claimant, ''), coalesce(team, ''), sum(count), sum(firsts) FROM spans
  GROUP BY kept, time, project, type, GROUPING SETS ((claimant, team), ())
  ON CONFLICT (seconds, time, project, type, claimant, team) DO UPDATE
  SET count = counted.count + excluded.count, firsts = counted.firsts + excluded.firsts`;

/** A text for each project's row of the newest block that lacks this column. */
const nextWithout = (column: string, text: string): string => `SELECT last, project, ${text} AS text
  FROM event_blocks AS block
  WHERE ${column} IS NULL AND last = (SELECT last FROM event_blocks WHERE ${column} IS NULL ORDER BY last DESC LIMIT 1)`;

const NEXT_WORDS = nextWithout(
  'words',
  `(SELECT coalesce(string_agg(${SEARCHED}, ' '), '') FROM events WHERE ${IN_OWN_BLOCK})`,
);
const NEXT_TITLES = nextWithout('titles', titlesOf(IN_OWN_BLOCK));

const INDEX_WORDS = 'UPDATE countersign.event_blocks SET words = $3 WHERE last = $1 AND project = $2';
const INDEX_NAMES = `UPDATE countersign.event_blocks AS block SET titles = $3, title_signature = $4, claimants = (
    SELECT coalesce(jsonb_object_agg(claimant, positions), '{}') FROM (
      SELECT ${CLAIMANT} AS claimant, jsonb_agg(position) AS positions FROM events WHERE ${IN_OWN_BLOCK} GROUP BY 1 OFFSET 0
    ) AS about WHERE claimant IS NOT NULL)
  WHERE last = $1 AND project = $2`;

/** Derives the blocks and the counts from the log, each apart for every project. It gives nothing of them to its caller. */
@Injectable()
export class BlockIndex {
  readonly lease: Lease;

  constructor(private readonly database: Database) {
    this.lease = new Lease(database, 'index-events', 30_000);
  }

  async head(): Promise<number> {
    return (await readHead(this.database)).position;
  }

  /** Counts the next whole blocks up to this position. Answers whether more are waiting. */
  async count(head: number): Promise<boolean> {
    const whole = head - (head % BLOCK_EVENTS);
    return (await this.advance(ROLL_UP, ROLLED_UP, whole)) || this.advance(COUNT_CLAIMS, CLAIMS_COUNTED, whole);
  }

  /** Indexes the words of one block, and the titles and claimants of one. Answers whether there was any. */
  async index(): Promise<boolean> {
    const words = await this.fill(NEXT_WORDS, INDEX_WORDS, (text) => [wordsOf(text).join(' ')]);
    return (await this.fill(NEXT_TITLES, INDEX_NAMES, (titles) => [titles, signatureOf(titles)])) || words;
  }

  /** Runs a statement on the next blocks after those that it has `reached`. Answers whether more are waiting. */
  private async advance(text: string, reached: string, whole: number): Promise<boolean> {
    const [row] = await this.query<{ done: number }>(`SELECT ${reached} AS done`);
    const done = row?.done ?? 0;
    const upTo = Math.min(whole, done + BLOCKS_AT_ONCE * BLOCK_EVENTS);
    if (upTo > done) await this.query(text, done, upTo, KEPT_SECONDS);
    return upTo < whole;
  }

  private async fill(next: string, update: string, derive: (text: string) => string[]): Promise<boolean> {
    const rows = await this.query<{ last: number; project: string; text: string }>(next);
    for (const { last, project, text } of rows) await this.query(update, last, project, ...derive(text));
    return rows.length > 0;
  }

  private query<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    return this.database.query({ text: withTables(text, 'everything'), values });
  }
}
