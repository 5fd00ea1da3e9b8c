import type { Reads } from '../reads';

/** Small enough that parsing one holds up no other call for long. */
const PAGE = 250;

const page = (condition: string): string =>
  `SELECT position, state FROM tasks WHERE position > $1 AND ${condition} ORDER BY position LIMIT ${PAGE}`;

export const IS_FOLLOWED = `status = 'verified' AND state::json -> 'claims' -> -1 ->> 'bundle' IS NULL`;

/** Each is served by an index, so a sweep never reads the tasks that it has no business with. */
export const boardStatements = {
  runs: `(${page(`status = 'claimed' AND status_since <= $2`)}) UNION ALL (${page('recheck_at <= $2')})
    ORDER BY position LIMIT ${PAGE}`,
  rechecks: page('recheck_at <= $2'),
  changes: page(`repository = $2 AND status_since > $3 AND ${IS_FOLLOWED}`),
  watched: page(`status IN ('blocked', 'in_progress') AND (repository IS NOT NULL OR state LIKE '%"artifact":%')`),
};

/** The states of a statement's tasks after a position, and where the next page starts. */
export async function readBoardPage(
  reads: Reads,
  name: keyof typeof boardStatements,
  values: [after: number, ...unknown[]],
): Promise<{ rows: { position: number; state: string }[]; next?: number }> {
  const rows = await reads.query<{ position: number; state: string }>({ text: boardStatements[name], values });
  return { rows, next: rows[PAGE - 1]?.position };
}
