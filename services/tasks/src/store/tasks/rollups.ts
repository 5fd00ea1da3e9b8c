import { LANDINGS } from '@countersign/contracts/landing';
import type { Landing, LandingCounts, Rollup } from '@countersign/contracts/task';
import type { Reads } from '../reads';

/** No status has the name of a landing, so one list holds the counts of both. */
interface Count {
  word: string;
  count: number;
}

// A superseded task is counted through its successor.

const WORDS = 'unnest(ARRAY[status, landing]) AS word';

const COUNT_DESCENDANTS = `WITH RECURSIVE members AS (
    SELECT id, status, landing, superseded_by FROM tasks WHERE parent = $1
    UNION ALL SELECT tasks.id, tasks.status, tasks.landing, tasks.superseded_by
      FROM tasks JOIN members ON tasks.parent = members.id
  )
  SELECT word, count(*) FROM members, ${WORDS} WHERE superseded_by IS NULL AND word IS NOT NULL GROUP BY word`;

/** The plan's tasks are counted in indexes alone. Then the superseded ones give way to their successors outside it. */
const countPlan = (name: string): string => `WITH RECURSIVE chains AS (
    SELECT status, landing, superseded_by, true AS own FROM tasks WHERE plan = ${name} AND superseded_by IS NOT NULL
    UNION ALL SELECT next.* FROM chains, LATERAL (
      SELECT status, landing, superseded_by, false FROM tasks
      WHERE id = chains.superseded_by AND plan IS DISTINCT FROM ${name} OFFSET 0) AS next
  )
  SELECT word, sum(count)::int AS count FROM (
    SELECT status AS word, count(*) FROM tasks WHERE plan = ${name} GROUP BY status
    UNION ALL SELECT landing, count(*) FROM tasks WHERE plan = ${name} AND landing IS NOT NULL GROUP BY landing
    UNION ALL SELECT word, CASE WHEN own THEN -1 ELSE 1 END FROM chains, ${WORDS}
      WHERE (own OR superseded_by IS NULL) AND word IS NOT NULL
  ) AS members GROUP BY word HAVING sum(count) > 0`;

/** Skips through the index from each plan's name to the next, without reading its tasks. */
const PLANS_FROM = `WITH RECURSIVE names AS (
    SELECT min(plan) AS name FROM tasks WHERE plan >= $1
    UNION ALL SELECT (SELECT min(plan) FROM tasks WHERE plan > name) FROM names WHERE name IS NOT NULL
  )
  SELECT name, (SELECT coalesce(json_agg(counts), '[]') FROM (${countPlan('name')}) AS counts) AS counts
  FROM (SELECT name FROM names WHERE name IS NOT NULL LIMIT $2) AS page`;

const isLanding = ({ word }: Count): boolean => LANDINGS.includes(word as Landing);
const byWord = (counts: Count[]): Record<string, number> =>
  Object.fromEntries(counts.map(({ word, count }) => [word, count]));

function rollupOf(counts: Count[]): Rollup {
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

export const rollupOfParent = async (reads: Reads, parent: string): Promise<Rollup> =>
  rollupOf(await reads.query<Count>({ text: COUNT_DESCENDANTS, values: [parent] }));

/** Undefined if there is no such plan. */
export async function rollupOfPlan(reads: Reads, plan: string): Promise<Rollup | undefined> {
  const counts = await reads.query<Count>({ text: countPlan('$1'), values: [plan] });
  return counts.length > 0 ? rollupOf(counts) : undefined;
}

export async function listPlans(reads: Reads, from: string, limit: number): Promise<(Rollup & { name: string })[]> {
  const rows = await reads.query<{ name: string; counts: Count[] }>({ text: PLANS_FROM, values: [from, limit] });
  return rows.map(({ name, counts }) => ({ name, ...rollupOf(counts) }));
}
