import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { streams } from '@countersign/contracts/subjects';
import { type Postgres, startPostgres } from '@countersign/local/postgres';
import { connectNats } from '@countersign/messaging/connect';
import { tempFolder } from '@countersign/verifier/testing/context';
import { jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { type Stack, startStack } from '../support/stack';

let folder: string, postgres: Postgres, stack: Stack;

const copy = (from: string, to: string) => execFileSync('cp', ['-a', from, to]);

async function whileStopped(work: (data: string) => void) {
  await postgres.stop();
  work(join(folder, 'postgres'));
  postgres = await startPostgres({ folder: join(folder, 'postgres'), port: postgres.port });
}

beforeAll(async () => {
  folder = await tempFolder();
  postgres = await startPostgres({ folder: join(folder, 'postgres') });
  stack = await startStack({ services: ['reconciler'], env: { DATABASE_URL: postgres.url } });
});

afterAll(async () => {
  await stack?.stop();
  await postgres?.stop();
  rmSync(folder, { recursive: true, force: true });
});

it('restores a backup, reports what is missing, and signs again once an admin has acknowledged it', async () => {
  const { admin } = stack;
  const create = (id: string) => admin.call('create_task', { id, title: id, acceptance_criteria: ['It is done'] });
  const status = () => admin.call('get_audit_status', { fresh: true });
  const run = (...args: string[]) => cli(args, { url: stack.url, token: admin.token });
  const nats = await connectNats(stack.nats.urls.tasks);
  onTestFinished(() => nats.close());
  const manager = await jetstreamManager(nats);
  const published = (seq: number) =>
    manager.streams
      .getMessage(streams.events, { seq })
      .then((message) => message?.json<{ id: string; subject: string }>());

  const builder = await stack.actor('builder', ['worker']);
  await create('kept');
  const evidence = [{ kind: 'build', text: 'Built 3 files.' }];
  const { claims } = await builder.call('claim_done', { task_id: 'kept', summary: 'It is done.', evidence });
  const { head: backedUp, public_key } = await status();
  await whileStopped((data) => copy(data, join(folder, 'backup')));
  await expect(admin.call('acknowledge_restore', { reason: 'Too early.' })).rejects.toThrow('nothing to acknowledge');

  for (const id of ['lost-1', 'lost-2', 'lost-3']) await create(id);
  await status();
  await expect.poll(() => published(backedUp + 3), { timeout: 30_000 }).toMatchObject({ subject: 'lost-3' });
  const lostEvent = await published(backedUp + 1);

  // The reconciler comes back on a copy of its folder, as it would on a new machine.
  await stack.processes.reconciler.stop();
  copy(join(stack.folder, 'reconciler'), join(folder, 'reconciler'));
  await whileStopped((data) => {
    rmSync(data, { recursive: true });
    copy(join(folder, 'backup'), data);
  });
  await stack.start('reconciler', { COUNTERSIGN_DATA: join(folder, 'reconciler') });

  const missing = { lost_from: backedUp + 1, lost_to: backedUp + 3 };
  const digest = claims[0]!.evidence![0]!.digest;
  expect(JSON.stringify(await admin.call('get_artifact', { task_id: 'kept', digest }))).toContain('Built 3 files.');
  await expect(admin.call('list_events', { after: missing.lost_to })).rejects.toThrow('restored from a backup');
  expect(await run('audit', 'verify')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Missing: events ${missing.lost_from} to ${missing.lost_to}.`),
  });

  // New work uses the lost positions again, which hides nothing and misleads no subscriber.
  for (const id of ['new-1', 'new-2', 'new-3', 'new-4']) await create(id);
  expect(await admin.call('verify_audit', {})).toMatchObject({ ok: false, broken_at: missing.lost_from, missing });
  expect(await status()).toMatchObject({ sound: false, anchored: { position: missing.lost_to } });
  await expect.poll(() => published(backedUp + 1), { timeout: 30_000 }).toMatchObject({ subject: 'new-1' });
  expect((await published(backedUp + 1))?.id).not.toBe(lostEvent?.id);

  await expect(builder.call('acknowledge_restore', { reason: 'Not mine to say.' })).rejects.toThrow('admin');
  expect(await run('audit', 'acknowledge', '--reason', 'The disk failed.')).toMatchObject({ code: 0 });
  const { events } = await admin.call('list_events', { type: 'restore.acknowledged' });
  expect(events).toMatchObject([{ actor: 'admin', data: { ...missing, reason: 'The disk failed.' } }]);
  const { position } = await create('after');
  const anchored = { position, restores: [{ ...missing, position: position - 1 }] };
  expect(await admin.call('verify_audit', {})).toMatchObject({ ok: true, anchored });
  expect(await status()).toMatchObject({ sound: true, public_key });
});
