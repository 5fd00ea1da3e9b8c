import { LANDINGS } from '@countersign/contracts/landing';
import type { Landing, LandingCounts, Rollup } from '@countersign/contracts/task';

/** No status has the name of a landing, so one list holds the counts of both. */
export interface Count {
  word: string;
  count: number;
}

// A superseded task is counted through its successor.

const WORDS = 'unnest(ARRAY[status, landing]) AS word';

export const COUNT_DESCENDANTS = `WITH RECURSIVE members AS (
    SELECT id, status, landing, superseded_by FROM countersign.tasks WHERE parent = $1
    UNION ALL SELECT tasks.id, tasks.status, tasks.landing, tasks.superseded_by
      FROM countersign.tasks JOIN members ON tasks.parent = members.id
  )
  SELECT word, count(*) FROM members, ${WORDS} WHERE superseded_by IS NULL AND word IS NOT NULL GROUP BY word`;

/** The plan's tasks are counted in indexes alone. Then the superseded ones give way to their successors outside it. */
export const countPlan = (name: string): string => `WITH RECURSIVE chains AS (
    SELECT status, landing, superseded_by, true AS own FROM countersign.tasks WHERE plan = ${name} AND superseded_by IS NOT NULL
    UNION ALL SELECT next.* FROM chains, LATERAL (
      SELECT status, landing, superseded_by, false FROM countersign.tasks
      WHERE id = chains.superseded_by AND plan IS DISTINCT FROM ${name} OFFSET 0) AS next
  )
  SELECT word, sum(count)::int AS count FROM (
    SELECT status AS word, count(*) FROM countersign.tasks WHERE plan = ${name} GROUP BY status
    UNION ALL SELECT landing, count(*) FROM countersign.tasks WHERE plan = ${name} AND landing IS NOT NULL GROUP BY landing
    UNION ALL SELECT word, CASE WHEN own THEN -1 ELSE 1 END FROM chains, ${WORDS}
      WHERE (own OR superseded_by IS NULL) AND word IS NOT NULL
  ) AS members GROUP BY word HAVING sum(count) > 0`;

const isLanding = ({ word }: Count): boolean => LANDINGS.includes(word as Landing);
const byWord = (counts: Count[]): Record<string, number> =>
  Object.fromEntries(counts.map(({ word, count }) => [word, count]));

export function rollupOf(counts: Count[]): Rollup {
  const [landings, statuses] = [counts.filter(isLanding), counts.filter((each) => !isLanding(each))];
  const by_status = byWord(statuses);
  const none: LandingCounts = { landed: 0, unlanded: 0, reverted: 0 };
  return {
    total: statuses.reduce((sum, { count }) => sum + count, 0),
    verified: by_status.verified ?? 0,
    by_status,
    by_landing: landings.length > 0 ? { ...none, ...byWord(landings) } : undefined,
  };
}
