import { createPublicKey } from 'node:crypto';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkExport } from '@countersign/audit/check-export';
import { CloudEvent, eventData } from '@countersign/contracts/event';
import type { EventSearch } from '@countersign/contracts/operations/inspector';
import { migrate } from '@countersign/tasks/migrate';
import pg from 'pg';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { createDatabase } from '../support/servers';
import { startStack } from '../support/stack';

const FIXTURES = join(import.meta.dirname, 'fixtures');
const MIGRATIONS = join(import.meta.dirname, '../../services/tasks/migrations');

/** A database as the version that stored the fixture left it. */
async function load(schema: string, data: string) {
  const [database, folder] = [await createDatabase(), mkdtempSync(join(tmpdir(), 'countersign-migrations-'))];
  onTestFinished(() => database.drop());
  for (const file of readdirSync(MIGRATIONS))
    if (file <= `${schema}.sql`) copyFileSync(join(MIGRATIONS, file), join(folder, file));
  await migrate(database.url, folder).finally(() => rmSync(folder, { recursive: true }));
  const client = new pg.Client(database.url);
  await client.connect();
  await client.query(data).finally(() => client.end());
  return database.url;
}

it.each(readdirSync(FIXTURES))('opens the log that version %s stored, and goes on with it', async (name) => {
  const read = (file: string) => readFileSync(join(FIXTURES, name, file), 'utf8');
  const { schema, public_key, checkpoint, statuses } = JSON.parse(read('facts.json'));
  const { admin, url, stop } = await startStack({ env: { DATABASE_URL: await load(schema, read('data.sql')) } });
  onTestFinished(stop);

  const { position } = JSON.parse(Buffer.from(checkpoint.payload, 'base64').toString());
  const texts = (await admin.call('read_log', { limit: position })).text.split('\n');
  const signed = await checkExport([[JSON.stringify(checkpoint), ...texts]], createPublicKey(public_key));
  expect(signed).toMatchObject({ ok: true });
  for (const { type, data } of texts.map((text) => CloudEvent.parse(JSON.parse(text))))
    expect(eventData[type].safeParse(data).error, type).toBeUndefined();

  const { tasks } = await admin.call('list_tasks', {});
  expect(Object.fromEntries(tasks.map(({ id, status }) => [id, status]))).toEqual(statuses);
  const typesOf = async (search: EventSearch) =>
    (await admin.call('search_events', search)).events.map(({ type }) => type);
  const { commit, claimant } = (await admin.call('get_task', { task_id: 'approved' })).claims[0]!;
  expect(await typesOf({ commit: [commit!], task_id: ['approved'] })).toEqual([
    'claim.approved',
    'claim.held',
    'run.finished',
    'claim.submitted',
  ]);
  expect(
    await typesOf({ claimant: [claimant], task_id: ['struck'], type: ['claim.rejected', 'claim.refused'] }),
  ).toEqual([...Array(3).fill('claim.rejected'), 'claim.refused']);
  const { digest } = (await admin.call('get_task', { task_id: 'approved' })).claims[0]!.evidence![0]!;
  expect(JSON.stringify(await admin.call('get_artifact', { task_id: 'approved', digest }))).toContain('Built 3 files.');
  const { stdout } = await cli(['show', 'approved', '--diff'], { url, token: admin.token });
  expect(stdout).toContain('No diff was stored with this claim. Countersign 0.1.0 stored none.');
  expect(await admin.call('cancel_task', { task_id: 'struck' })).toMatchObject({ status: 'cancelled', strikes: 3 });
  expect(await admin.call('verify_audit', {})).toMatchObject({ ok: true });
});
