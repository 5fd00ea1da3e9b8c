import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { httpClient } from '@countersign/client/http';
import { natsClient } from '@countersign/client/nats';
import { makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';
import { asOwner, rewriting, tamper } from './tamper';

const stack = useStack({ services: ['reconciler'] });
const run = (...args: string[]) => cli(args, { url: stack.url, token: stack.admin.token, cwd: stack.folder });
const offline = (...args: string[]) => cli(args, { cwd: stack.folder });
const verify = (projections = false) => stack.admin.call('verify_audit', { projections });
const status = () => stack.admin.call('get_audit_status', { fresh: true });
const metrics = async () => (await fetch(`${stack.processes.reconciler.url}/metrics`)).text();
const create = (id: string, more = {}) =>
  stack.admin.call('create_task', { id, title: `Ship\u2028“${id}”`, acceptance_criteria: ['It ships'], ...more });

let builder: TestActor, auditor: TestActor, head: number;

beforeAll(async () => {
  [builder, auditor] = [await stack.actor('builder', ['worker']), await stack.actor('auditor', ['verifier'])];
  for (const id of ['done', 'struck', 'open']) await create(id, { deadline: '2999-01-01T00:00:00Z' });
  for (const [task_id, verdict] of [['done', 'verified'], ...Array(3).fill(['struck', 'rejected'])]) {
    await builder.call('claim_done', { task_id, summary: 'It ships now.' });
    await auditor.call('verify', { task_id, verdict, notes: 'Looked at it.' });
  }
  ({ head } = await status());
  await writeFile(join(stack.folder, 'key.pem'), (await run('audit', 'key')).stdout);
});

describe('audit verify', () => {
  it('finds an untouched record sound and anchored, through every door', async () => {
    const sound = { ok: true, checked: head, broken_at: null, anchored: { position: head } };
    const nats = await natsClient({ url: stack.nats.urls.orchestrator, token: auditor.token });
    expect(await nats.call('verify_audit', {}).finally(() => nats.close())).toMatchObject(sound);
    expect(await run('audit', 'verify')).toMatchObject({ code: 0, stdout: expect.stringContaining(`${head} events`) });
    expect(await metrics()).toContain(`countersign_anchored_position ${head}\n`);
    expect(await metrics()).toContain('countersign_chain_sound 1');
  });

  const at = (set: string) => `UPDATE events SET ${set} WHERE position = 9`;
  it.each([
    ['a field of the text', 'edited', () => at(`event = replace(event, 'ships', 'sinks')`)],
    ['text that is no event', 'edited', () => at(`event = 'gone'`)],
    ['the actor column', 'edited', () => at(`actor = 'auditor'`)],
    ['the time column', 'edited', () => at(`time = time + interval '1 microsecond'`)],
    ['the type column', 'edited', () => at(`type = 'task.started'`)],
    ['the task column', 'edited', () => at('task_id = NULL')],
    ['the hash column', 'edited', () => at('hash = reverse(hash)')],
    ['an event together with its hash', 'edited', () => rewriting(stack, 9, 9)],
    ['a removed event', 'removed', () => 'DELETE FROM events WHERE position = 9'],
    [
      'two events swapped',
      'reordered',
      () =>
        `${at('position = 999')}; UPDATE events SET position = 9 WHERE position = 12; UPDATE events SET position = 12 WHERE position = 999`,
    ],
    ['a cut tail', 'cut', () => 'DELETE FROM events WHERE position >= 9'],
    ['a recomputed chain', 'rewritten', () => rewriting(stack, 9)],
    ['a partly recomputed chain', 'rewritten', () => rewriting(stack, 9, 14)],
  ])('names the first bad position for %s', async (_, kind, statements) => {
    await tamper(stack, await statements());
    expect(await verify()).toMatchObject({ ok: false, checked: 8, broken_at: 9, fault: { kind } });
  });

  it('keeps reporting a broken record, and signs nothing more until an audit finds it mended', async () => {
    await asOwner(stack, at(`actor = actor || '!'`));
    expect(await run('audit', 'verify')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('BROKEN at position 9'),
    });
    await create('meanwhile');
    expect(await status()).toMatchObject({ head: head + 1, sound: false, anchored: { position: head } });
    expect(await metrics()).toContain('countersign_chain_sound 0');
    await expect(stack.admin.call('rebuild_projections', {})).rejects.toThrow('broken log');
    await asOwner(stack, at(`actor = rtrim(actor, '!')`));
    expect(await verify(true)).toMatchObject({ ok: true });
    expect(await status()).toMatchObject({ sound: true, anchored: { position: ++head } });
  });

  it('does not sign new events that break the chain', async () => {
    const next = `replace(event, '"${String(head).padStart(16, '0')}"', '"${String(head + 1).padStart(16, '0')}"')`;
    await tamper(
      stack,
      `INSERT INTO events SELECT position + 1, time, type, task_id, actor, hash, ${next} FROM events WHERE position = ${head}`,
    );
    expect(await status()).toMatchObject({ sound: false, anchored: { position: head }, fault: { position: head + 1 } });
  });
});

describe('projections', () => {
  const rows = () =>
    Promise.all(
      ['tasks', 'claims', 'notices'].map(async (table) => {
        const { rows } = await stack.sql.query(`SELECT * FROM countersign.${table} ORDER BY 1, 2`);
        return rows.map(({ state = '{}', ...row }) => ({ ...row, state: JSON.parse(state) }));
      }),
    );

  it.each([
    ['task struck in countersign.tasks', `UPDATE tasks SET state = replace(state, '"strikes":3', '"strikes":0')`],
    ['task open in countersign.tasks', `UPDATE tasks SET status = 'verified' WHERE id = 'open'`],
    ['task done in countersign.claims', `DELETE FROM claims WHERE task_id = 'done'`],
    ['notice zz in countersign.notices', `INSERT INTO notices VALUES ('zz', 1, 'escalation', NULL, true, '{}')`],
  ])('notices the %s', async (what, statements) => {
    await tamper(stack, statements);
    expect(await verify(true)).toMatchObject({
      ok: false,
      fault: { kind: 'projection', detail: expect.stringContaining(what) },
    });
  });

  it('rebuilds what was live', async () => {
    const live = await rows();
    expect(live.map((table) => table.length)).toEqual([4, 4, 1]);
    await asOwner(
      stack,
      `DELETE FROM tasks WHERE id <> 'open'; DELETE FROM claims; DELETE FROM notices; UPDATE tasks SET id = 'ghost'`,
    );
    expect(await stack.admin.call('rebuild_projections', {})).toEqual({ repaired: 6 });
    expect(await rows()).toEqual(live);
    expect(await status()).toMatchObject({ sound: true });
    const { events } = await stack.admin.call('list_events', { type: 'projections.repaired' });
    expect(events).toMatchObject([
      { actor: 'admin', data: { kind: 'task', count: 5, first_ids: expect.arrayContaining(['done', 'ghost']) } },
      { actor: 'admin', data: { kind: 'notice', count: 1 } },
    ]);
  });

  it('takes a wrong state out of the memory of a replica that did not repair it', async () => {
    const other = await stack.start('tasks');
    const client = httpClient({ url: other.url, token: stack.admin.token });
    onTestFinished(() => client.close());
    await asOwner(stack, `UPDATE tasks SET state = replace(state, 'It ships', 'It sinks') WHERE id = 'open'`);
    const assigned = await client.call('assign_task', { task_id: 'open', assignee: 'builder' });
    expect(assigned).toMatchObject({ acceptance_criteria: ['It sinks'] });

    expect(await stack.admin.call('rebuild_projections', {})).toEqual({ repaired: 1 });
    expect(await client.call('cancel_task', { task_id: 'open' })).toMatchObject({ acceptance_criteria: ['It ships'] });
    await other.stop();
    expect(await verify(true)).toMatchObject({ ok: true });
    ({ head } = await status());
  });
});

describe('offline', () => {
  it('checks an export with only the public key, also as Windows would save it', async () => {
    expect(await run('audit', 'export', 'log.jsonl')).toMatchObject({ code: 0 });
    const text = await readFile(join(stack.folder, 'log.jsonl'), 'utf8');
    const check = async (content: string) => {
      await writeFile(join(stack.folder, 'copy.jsonl'), content);
      const { code, stdout } = await offline('audit', 'verify', 'copy.jsonl', '--key', 'key.pem', '--json');
      return { code, ...JSON.parse(stdout) };
    };
    expect(await check(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toMatchObject({ code: 0, ok: true, checked: head });
    expect(await check(text.replace('It ships now.', 'It sank.'))).toMatchObject({ code: 1, ok: false });
  });

  it('attests a commit only once it is verified and approved', async () => {
    const repository = await makeRepository(join(stack.folder, 'tasks'), { 'shop.txt': 'closed' });
    const commit = await repository.commit({ 'shop.txt': 'open' });
    await stack.start('verifier');
    await stack.admin.call('register_repository', { name: 'shop', url: repository.url });
    const verification_steps = [{ type: 'command', name: 'exists', command: 'test -f shop.txt' }];
    await create('fix', { repository: { name: 'shop', base: repository.base }, verification_steps });
    await builder.claimAndWait({ task_id: 'fix', summary: 'Opened the shop.', commit });
    await expect(auditor.call('get_attestation', { task_id: 'fix' })).rejects.toThrow('fix is awaiting_approval');

    await stack.admin.call('approve', {
      task_id: 'fix',
      decision: 'approved',
      acknowledge: ['change_not_demonstrated'],
    });
    expect(await run('attest', 'fix', '--output', 'fix.json')).toMatchObject({ code: 0 });
    const check = (id: string) => offline('check-attestation', 'fix.json', '--key', 'key.pem', '--commit', id);
    expect(await check(commit)).toMatchObject({ code: 0, stdout: expect.stringContaining('change_not_demonstrated') });
    expect(await check(repository.base)).toMatchObject({ code: 1, stdout: expect.stringContaining('REFUSED') });
  });

  it('attests from the signed log, whatever Postgres says now', async () => {
    await tamper(
      stack,
      `UPDATE events SET event = replace(event, 'Looked at it.', 'Proved it.') WHERE task_id = 'done'; UPDATE tasks SET state = replace(state, '"pending"', '"verified"')`,
    );
    await expect(auditor.call('get_attestation', { task_id: 'done' })).rejects.toThrow('broken record');
  });
});

describe('the reconciler', () => {
  it('signs new events unasked, under one key from two replicas', async () => {
    const { public_key } = await status();
    const second = await stack.start('reconciler');
    const { position } = await create('later');
    await expect
      .poll(async () => (await stack.admin.call('get_audit_status', {})).anchored?.position, { timeout: 30_000 })
      .toBe(position);
    await stack.processes.reconciler.stop();
    expect(await status()).toMatchObject({ public_key, sound: true, anchored: { position } });
    await second.stop();
  });

  it('is missed aloud when it is down', async () => {
    expect(await verify()).toMatchObject({
      ok: true,
      anchored: null,
      warning: expect.stringContaining('does not answer'),
    });
    expect(await status()).toMatchObject({ sound: null });
    expect(await run('audit', 'verify', '--require-anchor')).toMatchObject({ code: 1 });
  });
});
