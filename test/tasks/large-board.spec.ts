import { join } from 'node:path';
import { reportedEvents } from '@countersign/tasks/store/search/claim-events';
import { COMMIT_EVENTS } from '@countersign/tasks/store/search/commit-events';
import { migrate } from '@countersign/tasks/migrate';
import { boardStatements } from '@countersign/tasks/operations/reconciler/board-queries';
import { listTasksStatement } from '@countersign/tasks/store/tasks/list-tasks';
import pg from 'pg';
import { beforeAll, expect, it } from 'vitest';
import { createDatabase } from '../support/servers';

const ROWS = 6000;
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
  ANALYZE`;

let client: pg.Client;

beforeAll(async () => {
  const database = await createDatabase();
  await migrate(database.url, join(import.meta.dirname, '../../services/tasks/migrations'));
  client = new pg.Client(database.url);
  await client.connect();
  await client.query(BOARD);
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

it.each([
  ['a page of a large plan', listTasksStatement({ plan: 'move' }, 100), 100],
  ['a page of many children', listTasksStatement({ parent: 'epic' }, 100), 100],
  ['a page of old reverts', listTasksStatement({ landing: 'reverted' }, 100), 100],
  ['what landed in a small repository', listTasksStatement({ landing: 'landed', repository: 'docs' }, 100), 100],
  ['what landed of a plan', listTasksStatement({ landing: 'landed', plan: 'paint' }, 100), 100],
  ['a page of watched tasks', { text: boardStatements.watched, values: [0] }, 250],
  ['the claims that a stretch of the log settled', { text: reportedEvents('position <= 100'), values: [] }, 100],
])('reads little more than it returns for %s', async (_, { text, values }, returned) => {
  const { rows } = await client.query(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
  const [{ Plan }] = rows[0]['QUERY PLAN'];
  expect(Plan['Actual Rows']).toBe(returned);
  expect(rowsRead(Plan)).toBeLessThan(5 * returned);
});

it('finds a commit in its own index', async () => {
  const { rows } = await client.query(`EXPLAIN ${COMMIT_EVENTS}`, ['3f9a2c1']);
  expect(JSON.stringify(rows)).toMatch(/events_by_commit.*Index Cond: [^}]*commit/);
});
