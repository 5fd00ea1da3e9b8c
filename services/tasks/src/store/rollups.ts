import type { Rollup } from '@countersign/contracts/task';

export interface StatusCount {
  status: string;
  count: number;
}

// A superseded task is counted through its successor.

export const COUNT_DESCENDANTS = `WITH RECURSIVE members AS (
    SELECT id, status, superseded_by FROM countersign.tasks WHERE parent = $1
    UNION ALL SELECT tasks.id, tasks.status, tasks.superseded_by FROM countersign.tasks JOIN members ON tasks.parent = members.id
  )
  SELECT status, count(*) FROM members WHERE superseded_by IS NULL GROUP BY status`;

/** The plan's tasks are counted in the index alone. Then the few superseded ones give way to their successors outside it. */
export const countPlan = (name: string): string => `WITH RECURSIVE chains AS (
    SELECT status, superseded_by, true AS own FROM countersign.tasks WHERE plan = ${name} AND superseded_by IS NOT NULL
    UNION ALL SELECT next.* FROM chains, LATERAL (
      SELECT status, superseded_by, false FROM countersign.tasks
      WHERE id = chains.superseded_by AND plan IS DISTINCT FROM ${name} OFFSET 0) AS next
  )
  SELECT status, sum(count)::int AS count FROM (
    SELECT status, count(*) FROM countersign.tasks WHERE plan = ${name} GROUP BY status
    UNION ALL SELECT status, CASE WHEN own THEN -1 ELSE 1 END FROM chains WHERE own OR superseded_by IS NULL
  ) AS members GROUP BY status HAVING sum(count) > 0`;

export function rollupOf(counts: StatusCount[]): Rollup {
  const by_status = Object.fromEntries(counts.map(({ status, count }) => [status, count]));
  return { total: counts.reduce((sum, { count }) => sum + count, 0), verified: by_status.verified ?? 0, by_status };
}
