// Follows docs/operations.md from an empty folder to a restored backup. Each test goes on from the one before.
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { httpClient } from '@countersign/client/http';
import { streams } from '@countersign/contracts/subjects';
import { freePorts } from '@countersign/local/ports';
import { type Postgres, startPostgres } from '@countersign/local/postgres';
import { connectNats } from '@countersign/messaging/connect';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import { jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { query } from '../support/servers';
import { createTask } from '../support/tasks';
import { Reader } from './reader';
import { newUser, openTerminal } from './terminal';

const home = await tempFolder();
const [port, natsPort] = await freePorts(2);
const url = `http://127.0.0.1:${port}`;
const terminal = openTerminal(home, { ...(await newUser(home)), NATS_PORT: String(natsPort) });
const reader = new Reader('docs/operations.md', terminal);
const { values, type, through } = reader;
let postgres: Postgres, admin: Client, builder: Client, services: string[];

const useToken = async () => void (admin = httpClient({ url, token: await type('printf %s "$COUNTERSIGN_TOKEN"') }));
const start = (name: string) => type(services.find((line) => line.endsWith(`serve ${name}`))!);
const stop = (name: string) => type(`stop countersign serve ${name}`);
const status = () => admin.call('get_audit_status', { fresh: true });

beforeAll(async () => {
  // Its own server, since roles belong to a whole server and pg_dump must be of the same version.
  postgres = await startPostgres({ folder: join(home, 'postgres') });
  await query(postgres.url, `CREATE ROLE owner LOGIN CREATEROLE PASSWORD 'secret'`);
  await query(postgres.url, 'CREATE DATABASE countersign OWNER owner');
  Object.assign(values, {
    'OWNER:PASSWORD': 'owner:secret',
    'db.internal': `127.0.0.1:${postgres.port}`,
    'nats.internal:4222': `127.0.0.1:${natsPort}`,
    'COUNTERSIGN_DATA=data/tasks': `COUNTERSIGN_DATA=data/tasks COUNTERSIGN_PORT=${port}`,
    'http://127.0.0.1:7420': url,
  });
});

afterAll(async () => {
  await Promise.all([admin?.close(), builder?.close(), terminal.close()]);
  await postgres?.stop();
  await removeTree(home);
});

it('starts on the operator’s own servers, and has a new pool judge a claim', { timeout: 120_000 }, async () => {
  // That block starts the server of pages.matrix.ts.
  await reader.reach('countersign up');
  services = (await reader.reach('serve tasks')).split('\n');
  expect(await type(services.join('\n'))).toMatch(/^admin +admin/m);
  await through('nats-verifier-gpu');
  await type('restart nats-server --config nats.json');
  await through('COUNTERSIGN_POOL=gpu');
  await useToken();
  builder = httpClient({ url, ...(await admin.call('create_actor', { name: 'builder', roles: ['worker'] })) });

  await createTask(admin, { id: 'kept', pool: 'gpu', verification_steps: [{ type: 'command', command: 'echo ran' }] });
  const evidence = [{ kind: 'build', text: 'Built 3 files.' }];
  expect(await builder.claimAndWait({ task_id: 'kept', summary: 'Done', evidence })).toMatchObject({
    status: 'verified',
  });
  await stop('verifier');
});

it('rotates the admin’s token', async () => {
  const [issue, ...rest] = (await reader.reach('actor token')).split('\n');
  const [, NEW_TOKEN, OLD_ID] = /COUNTERSIGN_TOKEN=(\S+)[^]*revoke (\S+)/.exec(await type(issue!))!;
  Object.assign(values, { NEW_TOKEN, OLD_ID });
  await type(rest.join('\n'));
  await expect(admin.call('whoami', {})).rejects.toMatchObject({ code: 'E_UNAUTHENTICATED' });
  await admin.close();
  await useToken();
});

it(
  'restores a backup with its artifacts and keys, and reports the loss until an admin accepts it',
  { timeout: 120_000 },
  async () => {
    const nats = await connectNats((await type('nats_url tasks')).trim());
    onTestFinished(() => nats.close());
    const manager = await jetstreamManager(nats);
    const published = async (seq: number) =>
      (await manager.streams.getMessage(streams.events, { seq }))?.json<{ id: string; subject: string }>();
    const receiptKey = async () =>
      (await admin.call('create_work_gate_sequence_receipt', { task_id: 'kept' })).signature!.public_key;

    const keys = [(await status()).public_key, await receiptKey()];
    const { head: backedUp } = await status();
    const backup = (await reader.reach('pg_dump')).split('\n');
    await type(backup[0]!);
    await expect(admin.call('acknowledge_restore', { reason: 'Too early.' })).rejects.toThrow('nothing to acknowledge');
    for (const id of ['lost-1', 'lost-2', 'lost-3']) await createTask(admin, { id });
    await expect.poll(status, { timeout: 30_000 }).toMatchObject({ anchored: { position: backedUp + 3 } });
    await expect.poll(() => published(backedUp + 3), { timeout: 30_000 }).toMatchObject({ subject: 'lost-3' });
    const lostEvent = await published(backedUp + 1);
    await stop('reconciler');
    await type(backup.slice(1).join('\n'));

    await stop('tasks');
    await type('rm -r data/tasks data/reconciler');
    for (const statement of [
      'DROP DATABASE countersign',
      'DROP ROLE countersign_tasks',
      'CREATE DATABASE countersign OWNER owner',
    ])
      await query(postgres.url, statement);
    await through('pg_restore');
    await start('tasks');
    await start('reconciler');

    const missing = { lost_from: backedUp + 1, lost_to: backedUp + 3 };
    expect(await type(`${(await reader.reach('audit verify')).trim()} || echo "exit $?"`)).toMatch(
      new RegExp(`Missing: events ${missing.lost_from} to ${missing.lost_to}\\.[^]*exit 1`),
    );
    const [claim] = (await admin.call('get_task', { task_id: 'kept' })).claims;
    const digests = [claim!.evidence![0]!.digest, claim!.result!.steps[0]!.log_digest!];
    const artifacts = await Promise.all(
      digests.map((digest) => admin.call('get_artifact', { task_id: 'kept', digest })),
    );
    expect(artifacts.map(({ text }) => text.trim())).toEqual(['Built 3 files.', 'ran']);
    expect([(await status()).public_key, await receiptKey()]).toEqual(keys);
    const dashboard = await query(
      new URL('/countersign', postgres.url).href,
      'SELECT status FROM countersign_views.tasks',
    );
    expect(dashboard).toEqual([{ status: 'verified' }]);
    await expect(admin.call('list_events', { after: missing.lost_to })).rejects.toThrow('restored from a backup');

    // New work uses the lost positions again, which hides nothing and misleads no subscriber.
    for (const id of ['new-1', 'new-2', 'new-3', 'new-4']) await createTask(admin, { id });
    expect(await admin.call('verify_audit', {})).toMatchObject({ ok: false, broken_at: missing.lost_from, missing });
    expect(await status()).toMatchObject({ sound: false, anchored: { position: missing.lost_to } });
    await expect.poll(() => published(backedUp + 1), { timeout: 30_000 }).toMatchObject({ subject: 'new-1' });
    expect((await published(backedUp + 1))?.id).not.toBe(lostEvent?.id);

    await expect(builder.call('acknowledge_restore', { reason: 'Not mine to say.' })).rejects.toThrow('admin');
    await reader.finish();
    const { events } = await admin.call('list_events', { type: 'restore.acknowledged' });
    expect(events).toMatchObject([{ actor: 'admin', data: missing }]);
    const { position } = await createTask(admin);
    const anchored = { position, restores: [{ ...missing, position: position - 1 }] };
    expect(await admin.call('verify_audit', {})).toMatchObject({ ok: true, anchored });
    expect(await status()).toMatchObject({ sound: true });
  },
);
