import { join } from 'node:path';
import type { Sight } from '@countersign/contracts/actor';
import { reportedEvents } from '@countersign/tasks/store/search/claim-events';
import { COMMIT_EVENTS } from '@countersign/tasks/store/search/commit-events';
import { migrate } from '@countersign/tasks/migrate';
import { boardStatements } from '@countersign/tasks/store/reconciler/board';
import { listTasksStatement } from '@countersign/tasks/store/tasks/list-tasks';
import { Reads, withTables } from '@countersign/tasks/store/reads';
import { findTasks } from '@countersign/tasks/store/search/task-search';
import { rollupOfPlan } from '@countersign/tasks/store/tasks/rollups';
import { listEvents } from '@countersign/tasks/store/events';
import type { Statement } from '@countersign/tasks/store/database';
import pg from 'pg';
import { beforeAll, describe, expect, it } from 'vitest';
import { createDatabase } from '../support/servers';

const ROWS = 6000;
const FEW = 200;

/** A small project's tasks, each with an event that comes after the large project's. */
const inProject = (project: string, after: number) => `
  INSERT INTO countersign.tasks (id, project, position, status, status_since, assigner, pool, ready, state)
    SELECT '${project}-' || n, '${project}', n, 'in_progress', now(), 'lead', 'default', false, '{"title":"Cache invoices"}'
    FROM generate_series(${after + 1}, ${after + FEW}) AS n;
  INSERT INTO countersign.events (position, project, time, type, task_id, actor, hash, event)
    SELECT ${2 * ROWS} + position, project, now(), 'task.started', id, 'builder', '', '{}' FROM countersign.tasks WHERE project = '${project}';`;

const BOARD = `
  INSERT INTO countersign.tasks (id, position, status, status_since, assigner, pool, repository, parent, plan, ready, state)
    SELECT n, n, 'in_progress', now(), 'lead', 'default', 'shop', CASE WHEN n <= ${ROWS / 3} THEN 'epic' END,
      CASE WHEN n <= ${ROWS / 3} THEN 'move' END, false, repeat('x', 500) FROM generate_series(1, ${ROWS}) AS n;
  INSERT INTO countersign.claims (task_id, number, claimant, pool, status, submitted_at, decided_at, verifier)
    SELECT id, 2, 'builder', pool, 'verified', now(), now(), 'auditor' FROM countersign.tasks;
  INSERT INTO countersign.events (position, time, type, task_id, actor, hash, event)
    SELECT position, now(), 'claim.verified', id, 'auditor', '', '{"data":{"claim":2}}' FROM countersign.tasks;
  INSERT INTO countersign.tasks (id, position, status, status_since, assigner, pool, repository, plan, landing, ready, state)
    SELECT n, n, 'verified', now(), 'lead', 'default', CASE WHEN n % 20 = 0 THEN 'docs' ELSE 'shop' END,
      CASE WHEN n % 20 = 1 THEN 'paint' END, CASE WHEN n <= ${ROWS + 200} THEN 'reverted' ELSE 'landed' END, false, '{}'
    FROM generate_series(${ROWS + 1}, ${2 * ROWS}) AS n;
  ${inProject('lab', 0)}
  ALTER TABLE countersign.tasks SET (autovacuum_enabled = false);
  ALTER TABLE countersign.events SET (autovacuum_enabled = false)`;

/** Makes `lab` the large project. A small `default` has no index of events of its own, so those stay as they are. */
const SWAP = `UPDATE countersign.tasks SET project = CASE project WHEN 'lab' THEN 'default' ELSE 'lab' END; ANALYZE countersign.tasks`;

let client: pg.Client;

beforeAll(async () => {
  const database = await createDatabase();
  await migrate(database.url, join(import.meta.dirname, '../../services/tasks/migrations'));
  client = new pg.Client(database.url);
  await client.connect();
  await client.query(BOARD);
  await client.query('VACUUM ANALYZE');
  await client.query(inProject('new', 4 * ROWS));
  return () => client.end().finally(database.drop);
});

interface Plan {
  'Relation Name'?: string;
  'Actual Rows': number;
  'Actual Loops': number;
  'Rows Removed by Filter'?: number;
  Plans?: Plan[];
}

/** How many rows the plan took from tables and indexes, those that it threw away included. */
function rowsRead({ Plans = [], ...node }: Plan): number {
  const own = node['Relation Name'] ? node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0) : 0;
  return Plans.reduce((total, plan) => total + rowsRead(plan), own * node['Actual Loops']);
}

const explain = async ({ text, values }: Statement): Promise<Plan> =>
  (await client.query(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values)).rows[0]['QUERY PLAN'][0].Plan;

/** The plans of all the statements that a read makes. */
async function plansOf(sight: Sight, read: (reads: Reads) => Promise<unknown>): Promise<Plan[]> {
  const plans: Plan[] = [];
  const query = async (statement: Statement) => {
    plans.push(await explain(statement));
    return (await client.query(statement)).rows;
  };
  await read(new Reads({ query } as never, sight));
  return plans;
}

describe.each<[string, Sight]>([
  ['a plain admin', 'everything'],
  ['a member of the only project', ['default', '_']],
  ['a member of the large project', ['default']],
])('as %s', (_, sight) => {
  it.each([
    ['a page of all tasks', listTasksStatement({}, 100), 100],
    ['a page of a large plan', listTasksStatement({ plan: 'move' }, 100), 100],
    ['a page of many children', listTasksStatement({ parent: 'epic' }, 100), 100],
    ['a page of old reverts', listTasksStatement({ landing: 'reverted' }, 100), 100],
    ['what landed in a small repository', listTasksStatement({ landing: 'landed', repository: 'docs' }, 100), 100],
    ['what landed of a plan', listTasksStatement({ landing: 'landed', plan: 'paint' }, 100), 100],
    ['a page of watched tasks', { text: boardStatements.watched, values: [0] }, 250],
    ['the claims that a stretch of the log settled', { text: reportedEvents('position <= 100'), values: [] }, 100],
  ])('reads little more than it returns for %s', async (_, { text, values }, returned) => {
    const plan = await explain({ text: withTables(text, sight), values });
    expect(plan['Actual Rows']).toBe(returned);
    expect(rowsRead(plan)).toBeLessThan(5 * returned);
  });

  it('finds a commit in its own index', async () => {
    const { rows } = await client.query(`EXPLAIN ${withTables(COMMIT_EVENTS, sight)}`, ['3f9a2c1']);
    expect(JSON.stringify(rows)).toMatch(/events_by_commit.*Index Cond: [^}]*commit/);
  });

  it('counts a plan in indexes alone', async () => {
    const plans = JSON.stringify(await plansOf(sight, (reads) => rollupOfPlan(reads, 'move')));
    expect(plans).toMatch(/"Index Only Scan"[^{]*"tasks_by_plan"/);
  });
});

describe.each<[string, string[], string?]>([
  ['a small project', ['lab']],
  ['a project that Postgres has no statistics of', ['new']],
  ['two small projects', ['lab', 'new']],
  ['a small `default`', ['default'], SWAP],
])('as a member of %s', (_, sight, change = '') => {
  beforeAll(async () => {
    await client.query(`BEGIN; ${change}`);
    return () => client.query('ROLLBACK');
  });

  it.each<[string, (reads: Reads) => Promise<unknown>]>([
    ['a page of tasks', (reads) => findTasks(reads, {}, 100)],
    ['the tasks of an assigner who has many elsewhere', (reads) => findTasks(reads, { assigner: 'lead' }, 100)],
    ['a repository of the large project', (reads) => findTasks(reads, { repository: 'shop' }, 100)],
    ['a search of titles', (reads) => findTasks(reads, { text: 'zeppelin' }, 100)],
    ['a page of events', (reads) => listEvents(reads, { after: 0, limit: 100 })],
  ])('reads little more than its own rows for %s', async (_, read) => {
    for (const plan of await plansOf(sight, read)) expect(rowsRead(plan)).toBeLessThan(5 * FEW);
  });
});
