import { hashOf } from '@countersign/audit/chain';
import { claimsTable, noticesTable, tasksTable } from '@countersign/tasks/store/projections';
import { onTestFinished } from 'vitest';
import type { Stack } from '../support/stack';

const TABLES = [
  ['events', '*'],
  ...[tasksTable, claimsTable, noticesTable].map(({ name, columns }) => [name, Object.keys(columns).join()]),
];

/** Runs statements as one change by the database's owner, for whom the append-only trigger is no obstacle. */
export const asOwner = (stack: Stack, statements: string) =>
  stack.sql.query(`SET LOCAL session_replication_role = replica; SET LOCAL search_path = countersign; ${statements}`);

/** Changes the record until the end of the test. */
export async function tamper(stack: Stack, statements: string) {
  const copies = TABLES.map(([table, columns]) => `CREATE TABLE public.${table} AS SELECT ${columns} FROM ${table};`);
  const undo = TABLES.map(
    ([table, columns]) =>
      `DELETE FROM ${table}; INSERT INTO ${table} ${columns === '*' ? '' : `(${columns})`} TABLE public.${table}; DROP TABLE public.${table};`,
  );
  await asOwner(stack, copies.join('') + statements);
  onTestFinished(async () => void (await asOwner(stack, undo.join(''))));
}

/** Statements that edit the event at `from`, and mend the hashes from there up to `to`. */
export async function rewriting(stack: Stack, from: number, to = 1e9) {
  const { rows } = await stack.sql.query(
    'SELECT position, event FROM countersign.events WHERE position BETWEEN $1 AND $2 ORDER BY position',
    [from, to],
  );
  let hash: string | undefined;
  const updates = rows.map(({ position, event }) => {
    const text = hash
      ? event.replace(/"prevhash":"\w+"/, `"prevhash":"${hash}"`)
      : event.replace(/"id":"[\w-]{36}"/, '"id":"edited"');
    hash = hashOf(text);
    return `UPDATE events SET event = $text$${text}$text$, hash = '${hash}' WHERE position = ${position};`;
  });
  return updates.join('');
}
