import type { Rollup } from '@countersign/contracts/task';

export interface StatusCount {
  status: string;
  count: number;
}

// A superseded task is counted through its successor. Only a rejected or a cancelled one can have one.
const ENDED = `('rejected', 'cancelled')`;
const SUCCESSOR = `CASE WHEN tasks.status IN ${ENDED} THEN tasks.state::json ->> 'superseded_by' END`;

export const COUNT_DESCENDANTS = `WITH RECURSIVE members AS (
    SELECT id, status, ${SUCCESSOR} AS successor FROM countersign.tasks WHERE parent = $1
    UNION ALL SELECT tasks.id, tasks.status, ${SUCCESSOR} FROM countersign.tasks JOIN members ON tasks.parent = members.id
  )
  SELECT status, count(*) FROM members WHERE successor IS NULL GROUP BY status`;

/** The tasks that have not ended are counted in the index alone. */
export const countPlan = (name: string): string => `WITH RECURSIVE ended AS (
    SELECT id, status, plan, ${SUCCESSOR} AS successor FROM countersign.tasks WHERE plan = ${name} AND status IN ${ENDED}
    UNION ALL SELECT next.* FROM ended, LATERAL (
      SELECT id, status, plan, ${SUCCESSOR} FROM countersign.tasks
      WHERE id = ended.successor AND plan IS DISTINCT FROM ${name} OFFSET 0) AS next
  )
  SELECT status, sum(count)::int AS count FROM (
    SELECT status, count(*) FROM countersign.tasks WHERE plan = ${name} AND status NOT IN ${ENDED} GROUP BY status
    UNION ALL SELECT status, 1 FROM ended WHERE successor IS NULL
  ) AS members GROUP BY status`;

export function rollupOf(counts: StatusCount[]): Rollup {
  const by_status = Object.fromEntries(counts.map(({ status, count }) => [status, count]));
  return { total: counts.reduce((sum, { count }) => sum + count, 0), verified: by_status.verified ?? 0, by_status };
}
