import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@countersign/client/client';
import pg from 'pg';
import { milliseconds } from './figures';
import type { Scope } from './scope';
import type { Processes } from './usage';

/** The client as it ships. From source it would run with the helpers that tsx adds to every closure. */
export const { httpClient, natsClient } = (await import(
  new URL('../../dist/client.js', import.meta.url).href
)) as typeof import('../../services/cli/src/package-exports');

/** Something that runs lifecycles. The peers serve the same two routes, so one client drives all. */
export interface System {
  assigner: Client;
  worker: Client;
  processes: Processes;
  sql: pg.Pool;
  /** Waits for the work that follows the verdicts, and answers how many seconds each kind took to end. */
  catchUp(): Promise<Record<string, number>>;
  /** Throws unless the database holds exactly this many whole lifecycles. */
  checkCounts(lifecycles: number): Promise<void>;
}

export function connect(scope: Scope, connectionString: string): pg.Pool {
  const sql = new pg.Pool({ connectionString, max: 2 }).on('error', () => {});
  scope.defer(() => sql.end());
  return sql;
}

export async function count(sql: pg.Pool, from: string): Promise<number> {
  return Number((await sql.query(`SELECT count(*) FROM ${from}`)).rows[0].count);
}

export async function expectCount(sql: pg.Pool, from: string, expected: number): Promise<void> {
  const found = await count(sql, from);
  if (found !== expected) throw new Error(`Expected ${expected} rows in ${from}, and found ${found}.`);
}

/** The server's version, and whatever it was told on its command line or in its files. */
export async function postgresSettings(sql: pg.Pool): Promise<Record<string, string>> {
  const { rows } = await sql.query(`SELECT name, current_setting(name) AS value FROM pg_settings
    WHERE name IN ('server_version', 'fsync', 'synchronous_commit')
      OR (source IN ('command line', 'configuration file') AND name <> 'port') ORDER BY name`);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

const CATCH_UP_SECONDS = 900;

export async function secondsUntil(what: string, reached: () => Promise<boolean>): Promise<number> {
  const giveUpAt = performance.now() + CATCH_UP_SECONDS * 1000;
  const taken = await milliseconds(async () => {
    while (!(await reached())) {
      if (performance.now() > giveUpAt) throw new Error(`${what} did not catch up in ${CATCH_UP_SECONDS} s.`);
      await sleep(50);
    }
  });
  return taken / 1000;
}
