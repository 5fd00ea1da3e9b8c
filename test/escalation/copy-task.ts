import type { Pool } from 'pg';

/** Fills a test's database with copies of a task and of its rows in these tables. The log's chain does not survive it. */
export async function copyTask(sql: Pool, id: string, copies: number, tables = ['notices', 'claims', 'events']) {
  const renamed = (column: string) => `replace(${column}, $1, $1 || '-' || copy)`;
  const next = (table: string) =>
    `(SELECT max(position) FROM countersign.${table}) + row_number() OVER (ORDER BY copy, position)`;
  const columns: Record<string, Record<string, string>> = {
    tasks: {
      ...same('status status_since assigner assignee pool ready'),
      id: renamed('id'),
      position: next('tasks'),
      state: renamed('state'),
    },
    notices: {
      ...same('kind open'),
      id: `id || '-' || copy`,
      position: next('notices'),
      task_id: renamed('task_id'),
      state: renamed('state'),
    },
    claims: {
      ...same('number claimant team pool status submitted_at decided_at verifier'),
      task_id: renamed('task_id'),
    },
    events: {
      ...same('time type actor hash'),
      position: next('events'),
      task_id: renamed('task_id'),
      event: renamed('event'),
    },
  };
  for (const table of ['tasks', ...tables]) {
    await sql.query(
      `INSERT INTO countersign.${table} (${Object.keys(columns[table]!)}) SELECT ${Object.values(columns[table]!)}
        FROM countersign.${table}, generate_series(1, $2) AS copy WHERE ${table === 'tasks' ? 'id' : 'task_id'} = $1`,
      [id, copies],
    );
  }
}

const same = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, name]));
