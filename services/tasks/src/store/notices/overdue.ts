import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Reads } from '../reads';

type Overdue = Output<'list_overdue'>['overdue'][number];

const PAGE = 200;

/** An acknowledged deadline's notice is closed, and the deadline is still missed only once. */
const unnoticed = (kind: Overdue['kind'], since: string, before: string, condition = 'true'): string =>
  `(SELECT '${kind}' AS kind, id AS task_id, ${since} AS since FROM tasks
    WHERE ${condition} AND ${since} < ${before} AND NOT EXISTS (
      SELECT FROM notices WHERE task_id = tasks.id AND kind = '${kind}' AND (open OR kind = 'deadline'))
    LIMIT ${PAGE})`;

const NO_DRAFT = `state::json -> 'claims' -> -1 -> 'pull_request' ->> 'draft' IS NULL`;

const OVERDUE = [
  unnoticed('deadline', 'deadline', '$1'),
  unnoticed('blocked', 'status_since', '$2', `status = 'blocked'`),
  unnoticed('review', 'status_since', '$3', 'awaits_review'),
  unnoticed('approval', 'status_since', '$4', `status = 'awaiting_approval' AND ${NO_DRAFT}`),
].join(' UNION ALL ');

/** The next tasks that are past their deadline, or have waited these many seconds, and have no notice of it. */
export async function readOverdue(
  reads: Reads,
  { blocked, review, approval }: Parsed<'list_overdue'>,
): Promise<Overdue[]> {
  const values = [0, blocked, review, approval].map((seconds) => new Date(Date.now() - seconds * 1000));
  const rows = await reads.query<Omit<Overdue, 'since'> & { since: Date }>({ text: OVERDUE, values });
  return rows.map((row) => ({ ...row, since: row.since.toISOString() }));
}
