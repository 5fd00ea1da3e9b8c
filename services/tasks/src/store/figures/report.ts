import { LANDINGS } from '@countersign/contracts/landing';
import { type Report, REPORT_ROWS } from '@countersign/contracts/report';
import { STRIKES } from '@countersign/domain/judgement';
import type { Reads } from '../reads';
import { type ClaimFigures, claimFiguresSql } from './claim-figures';
import type { Period } from './spans';

type Figures = Pick<
  Report,
  'lineage_lengths' | 'thrashed' | 'disputed' | 'unverifiable' | 'by_landing' | 'regressions' | 'reconciler'
> &
  Pick<Report['false_completions'], 'by_gate' | 'by_step'> & {
    disputers: { name: string; team: string; disputed: number }[];
  };

const THRASHING_TRIES = 3;
const NOTE_LENGTH = 500;
const DATA = `event::json -> 'data'`;

/** Counts come from the narrow claims table. JSON is parsed only for what went wrong, which is the small part. */
const sources = (since: string): string => `
  recent AS NOT MATERIALIZED (
    SELECT * FROM own_claims WHERE submitted_at >= ${since}
  ), refusals AS (
    SELECT (${DATA} -> 'findings')::jsonb AS findings FROM events WHERE type = 'claim.refused' AND time >= ${since}
  ), rejections AS MATERIALIZED (
    SELECT task_id, number, claimant, team, submitted_at,
      (SELECT state::json #> ARRAY['claims', (number - 1)::text] FROM tasks WHERE id = task_id)::jsonb AS claim
    FROM recent WHERE status = 'rejected'
  ), disputes AS (
    SELECT * FROM rejections WHERE claim ? 'dispute'
  ), doubted AS MATERIALIZED (
    SELECT position, task_id, actor, (${DATA})::jsonb AS data FROM events
    WHERE type IN ('run.finished', 'claim.verified', 'claim.held', 'claim.rejected')
      AND strpos(event, '"status":"unverifiable"') > 0 AND time >= ${since}
  ), unverifiable AS (
    SELECT DISTINCT ON (task_id, claim, criterion) position, task_id, (data ->> 'claim')::int AS claim, actor AS by,
      left(review ->> 'criterion', ${NOTE_LENGTH}) AS criterion, left(review ->> 'notes', ${NOTE_LENGTH}) AS notes
    FROM doubted, jsonb_array_elements(coalesce(data -> 'criteria', data #> '{result,review,criteria}')) AS review
    WHERE review ->> 'status' = 'unverifiable'
    ORDER BY task_id, claim, criterion, position DESC
  )`;

/**
 * A lineage goes by its first task's id. Only tasks in a supersedes chain have a row in `chained`, and `lineages` leaves
 * out the great many that are a single task with too few claims to have thrashed. A successor is a further try
 * unless it follows a verdict that stands, as each push to a pull request may.
 */
const lineages = (since: string): string => `
  edges AS MATERIALIZED (
    SELECT task_id AS before, (${DATA} ->> 'task_id') COLLATE "C" AS after,
      ((SELECT status <> 'verified' FROM tasks WHERE id = task_id)
        OR task_id IN (SELECT task_id FROM events WHERE type = 'task.regressed'))::int AS retries
    FROM events WHERE type = 'task.superseded'
  ), chained AS (
    SELECT before AS task_id, before AS root, 1 AS depth, 1 AS tries FROM edges
    WHERE NOT EXISTS (SELECT FROM edges AS earlier WHERE earlier.after = edges.before)
    UNION ALL SELECT after, root, depth + 1, tries + retries FROM chained JOIN edges ON before = task_id
  ), chains AS (
    SELECT DISTINCT ON (root) root, task_id AS latest, depth AS tasks, tries FROM chained ORDER BY root, depth DESC
  ), lineages AS (
    SELECT coalesce(latest, root) AS latest, coalesce(tasks, 1) AS tasks, tries, strikes FROM (
      SELECT coalesce(root, task_id) AS root, count(*) FILTER (WHERE status = 'rejected') AS strikes
      FROM own_claims LEFT JOIN chained USING (task_id)
      WHERE root IS NOT NULL OR task_id IN (SELECT task_id FROM claims WHERE number = ${STRIKES})
      GROUP BY 1 HAVING max(submitted_at) >= ${since}
    ) AS grouped LEFT JOIN chains USING (root)
  ), thrashed AS (
    SELECT * FROM lineages WHERE strikes >= ${STRIKES} OR tries >= ${THRASHING_TRIES}
  )`;

/** A lineage's work counts once, as the latest of its tasks that has a landing. */
const LANDED_WORK = `
  followed AS NOT MATERIALIZED (
    SELECT id, landing, status_since FROM tasks WHERE landing IS NOT NULL
  ), overtaken AS (
    SELECT id FROM (
      SELECT id, depth < max(depth) OVER (PARTITION BY root) AS is_overtaken FROM chained JOIN followed ON id = task_id
    ) AS ranked WHERE is_overtaken
  )`;

const one = (select: string): string => `(SELECT row_to_json(found) FROM (${select}) AS found)`;
const all = (select: string): string => `(SELECT coalesce(json_agg(found), '[]') FROM (${select}) AS found)`;
const sample = (source: string, rows: string): string =>
  one(`SELECT count(*) AS total, ${all(`${rows} LIMIT ${REPORT_ROWS}`)} AS rows FROM ${source}`);

/** Each name that a JSON path finds, once for a claim however often it is there. */
const namesIn = (json: string, path: string): string =>
  `LATERAL (SELECT DISTINCT jsonb_path_query(${json}, '${path}') #>> '{}' AS name) AS names`;
const rejectedFor = (path: string): string =>
  `SELECT name, 0 AS refused, 1 AS rejected, (claim ? 'dispute')::int AS disputed FROM rejections, ${namesIn('claim', path)}`;
const tally = (caught: string): string =>
  all(`SELECT name, sum(refused) AS refused, sum(rejected) AS rejected, sum(disputed) AS disputed FROM (${caught}) AS caught
    GROUP BY name ORDER BY count(*) DESC, name COLLATE "C" LIMIT ${REPORT_ROWS}`);

const figures = (since: string): Record<keyof Figures, string> => ({
  by_gate: tally(`${rejectedFor('$.result.findings[*] ? (@.blocking == true).code')}
    UNION ALL SELECT name, 1, 0, 0 FROM refusals, ${namesIn('findings', '$[*].code')}`),
  by_step: tally(rejectedFor('$.result.steps[*] ? (@.status == "failed" && !(@.soft == true)).name')),
  disputers: all(
    `SELECT claimant AS name, coalesce(team, '') AS team, count(*) AS disputed FROM disputes GROUP BY 1, 2`,
  ),
  lineage_lengths: all(`SELECT 1 AS tasks, count(DISTINCT task_id) AS lineages FROM recent
    WHERE NOT EXISTS (SELECT FROM chained WHERE task_id = recent.task_id) HAVING count(*) > 0
    UNION ALL SELECT tasks, count(*) FROM lineages WHERE tasks > 1 GROUP BY tasks ORDER BY tasks`),
  thrashed: sample(
    'thrashed',
    `SELECT latest AS task_id, (SELECT state::json ->> 'title' FROM tasks WHERE id = latest) AS title,
        (SELECT status FROM tasks WHERE id = latest), tasks, strikes
      FROM thrashed ORDER BY strikes DESC, tasks DESC, latest`,
  ),
  disputed: sample(
    'disputes',
    `SELECT task_id, number AS claim, claim #>> '{dispute,by}' AS by, left(claim #>> '{dispute,notes}', ${NOTE_LENGTH}) AS notes
      FROM disputes ORDER BY submitted_at DESC`,
  ),
  unverifiable: sample(
    'unverifiable',
    'SELECT task_id, claim, by, criterion, notes FROM unverifiable ORDER BY position DESC, criterion',
  ),
  by_landing: one(`SELECT ${LANDINGS.map((each) => `count(*) FILTER (WHERE landing = '${each}') AS ${each}`).join(', ')}
    FROM followed WHERE status_since >= ${since} AND NOT EXISTS (SELECT FROM overtaken WHERE id = followed.id)
    HAVING count(*) > 0`),
  regressions: `(SELECT count(*) FROM events WHERE type = 'task.regressed' AND time >= ${since})`,
  reconciler: one(`SELECT count(*) AS claims, count(*) FILTER (WHERE status = 'rejected') AS missed
    FROM filed_claims JOIN claims USING (task_id, number) WHERE time >= ${since}`),
});

/** The figures that the report alone has. */
export function reportSql(from: Date): string {
  const since = `'${from.toISOString()}'::timestamptz`;
  const fields = Object.entries(figures(since)).map(([name, sql]) => `'${name}', ${sql}`);
  return `WITH RECURSIVE ${sources(since)}, ${lineages(since)}, ${LANDED_WORK}
    SELECT json_strip_nulls(json_build_object(${fields.join(', ')})) AS figures`;
}

/**
 * The statement is too large to be worth compiling, and its hashes outgrow the default memory. The planner takes a rare
 * type of event for a single row, and would join thousands of them by a nested loop.
 */
const TUNING = `SET LOCAL jit = off; SET LOCAL work_mem = '128MB'; SET LOCAL enable_nestloop = off`;

/** Every figure is of the same moment. */
export async function readReport(reads: Reads, period: Period): Promise<ClaimFigures & Figures> {
  const rows = await reads.snapshot([claimFiguresSql(period), TUNING, reportSql(new Date(period.from * 1000))]);
  return { ...rows[0]?.[0], ...rows.at(-1)?.[0]?.figures };
}
