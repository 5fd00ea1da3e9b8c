import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { startPostgres } from './postgres';
import { closedFolder } from './testing/processes';

async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

it('keeps data, password and port across a kill, even when the old pid has been reused', async () => {
  const folder = closedFolder();
  const first = await startPostgres({ folder });
  await query(first.url, `CREATE TABLE kept AS SELECT 'é' AS value`);
  process.kill(first.pid, 'SIGKILL');
  const pidFile = join(folder, 'cluster/data/postmaster.pid');
  writeFileSync(pidFile, readFileSync(pidFile, 'utf8').replace(/^\d+/, String(process.ppid)));

  const second = await startPostgres({ folder });
  onTestFinished(second.stop);

  expect(second.url).toBe(first.url);
  expect(await query(second.url, `SELECT value, current_setting('fsync') AS fsync FROM kept`)).toEqual([
    { value: 'é', fsync: 'on' },
  ]);
  await expect(query(second.url.replace(/:\w+@/, ':guess@'), 'SELECT 1')).rejects.toThrow('password authentication');
});
