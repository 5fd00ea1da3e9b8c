import type { Output, Parsed } from '@countersign/contracts/operations';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { Database } from '../../store/database';
import { WAITING_BY_POOL } from '../../store/waiting-claims';

type Overdue = Output<'list_overdue'>['overdue'][number];

const PAGE = 200;

/** An acknowledged deadline's notice is closed, and the deadline is still missed only once. */
const unnoticed = (kind: Overdue['kind'], since: string, before: string, condition = 'true'): string =>
  `(SELECT '${kind}' AS kind, id AS task_id, ${since} AS since FROM countersign.tasks
    WHERE ${condition} AND ${since} < ${before} AND NOT EXISTS (
      SELECT FROM countersign.notices WHERE task_id = tasks.id AND kind = '${kind}' AND (open OR kind = 'deadline'))
    LIMIT ${PAGE})`;

const NO_DRAFT = `state::json -> 'claims' -> -1 -> 'pull_request' ->> 'draft' IS NULL`;

const OVERDUE = [
  unnoticed('deadline', 'deadline', '$1'),
  unnoticed('blocked', 'status_since', '$2', `status = 'blocked'`),
  unnoticed('review', 'status_since', '$3', 'awaits_review'),
  unnoticed('approval', 'status_since', '$4', `status = 'awaiting_approval' AND ${NO_DRAFT}`),
].join(' UNION ALL ');

const NEEDED_POOLS = `WITH waiting AS (${WAITING_BY_POOL}), incidents AS (
    SELECT DISTINCT ON (pool) pool, id, open FROM countersign.notices WHERE pool IS NOT NULL ORDER BY pool, position DESC
  )
  SELECT pool, coalesce(claims, 0) AS claims, id, open FROM waiting FULL JOIN incidents USING (pool)
  WHERE claims > 0 OR open`;

/** What the escalation service looks at to find what nobody has been told of yet. */
@Injectable()
export class WatchQueries {
  constructor(private readonly database: Database) {}

  @Handles('list_overdue')
  async overdue({ blocked, review, approval }: Parsed<'list_overdue'>): Promise<Output<'list_overdue'>> {
    const values = [0, blocked, review, approval].map((seconds) => new Date(Date.now() - seconds * 1000));
    const rows = await this.database.query<Omit<Overdue, 'since'> & { since: Date }>({ text: OVERDUE, values });
    return { overdue: rows.map((row) => ({ ...row, since: row.since.toISOString() })) };
  }

  @Handles('list_needed_pools')
  async pools(): Promise<Output<'list_needed_pools'>> {
    type Row = { pool: string; claims: number; id: string | null; open: boolean };
    const rows = await this.database.query<Row>({ text: NEEDED_POOLS });
    return {
      pools: rows.map(({ pool, claims, id, open }) => ({ pool, claims, last_incident: id ? { id, open } : undefined })),
    };
  }
}
