import { mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { natsClient } from '@countersign/client/nats';
import { streams, subjects } from '@countersign/contracts/subjects';
import { connectNats } from '@countersign/messaging/connect';
import { boardStatements } from '@countersign/tasks/store/reconciler/board';
import { withTables } from '@countersign/tasks/store/reads';
import { makeRepository, type TestRepository } from '@countersign/verifier/testing/repository';
import { listen } from '@countersign/verifier/testing/server';
import { jetstreamManager } from '@nats-io/jetstream';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({
  services: ['reconciler', 'verifier'],
  pools: ['stopped', 'idle'],
  env: { COUNTERSIGN_EVIDENCE_INTERVAL: '1d', COUNTERSIGN_ABANDON_AFTER: '1s' },
});
const get = (task_id: string) => stack.admin.call('get_task', { task_id });
const reconcile = (dry_run = false) => stack.admin.call('reconcile', { dry_run });
const event = async (task_id: string, type: string) =>
  (await stack.admin.call('list_events', { task_id, type, wait: 30 } as never)).events[0];
const create = (id: string, more = {}) =>
  stack.admin.call('create_task', { id, title: id, acceptance_criteria: ['It is done'], assignee: 'builder', ...more });
const claim = (task_id: string) => builder.call('claim_done', { task_id, summary: 'It is done.' });
const block = (task_id: string) => builder.call('block_task', { task_id, reason: 'Lost its session.' });

let builder: TestActor, shop: TestRepository, nats: Awaited<ReturnType<typeof connectNats>>;

beforeAll(async () => {
  builder = await stack.actor('builder', ['worker']);
  nats = await connectNats(stack.nats.urls.tasks);
  await mkdir(join(stack.folder, 'shop'));
  shop = await makeRepository(join(stack.folder, 'shop'), { 'shop.txt': 'closed' });
  await stack.admin.call('register_repository', { name: 'shop', url: shop.url });
});
afterAll(() => nats.close());

describe('runs', () => {
  const unserved = { pool: 'stopped', verification_steps: [{ type: 'command', command: 'true' }] };

  it('leaves a queued run alone, and restarts one that left the queue or went with it', async () => {
    const manager = await jetstreamManager(nats);
    for (const id of ['waiting', 'dropped']) await create(id, unserved).then(() => claim(id));
    await expect
      .poll(async () => (await manager.streams.info(streams.claims)).state.messages, { timeout: 30_000 })
      .toBe(2);
    await manager.streams.purge(streams.claims, { filter: subjects.claim('stopped', '*', 'dropped') });
    expect(await event('dropped', 'run.started')).toMatchObject({ data: { run: 2, cause: 'lost' } });
    expect(await get('waiting')).toMatchObject({ claims: [{ run: 1 }] });

    await manager.streams.delete(streams.claims);
    expect(await event('waiting', 'run.started')).toMatchObject({ data: { run: 2, cause: 'lost' } });
  });

  it('sees and counts each of the runs that share a message', async () => {
    const verification_steps = [{ type: 'http', command: 'http://127.0.0.1:9/' }];
    const ids = Array.from({ length: 20 }, (_, index) => `shared-${index}`);
    await Promise.all([...ids, 'last'].map((id) => create(id, { pool: 'idle', verification_steps })));
    const batching = await natsClient({ url: stack.nats.urls.orchestrator, token: builder.token });
    await Promise.all(ids.map((task_id) => batching.call('claim_done', { task_id, summary: 'It is done.' })));
    await Promise.all([batching.close(), claim('last')]);
    const idle = async () => (await stack.admin.call('list_pools', {})).pools.find(({ pool }) => pool === 'idle');
    await expect.poll(idle, { timeout: 30_000 }).toMatchObject({ queued: 21, running: 0 });
    const manager = await jetstreamManager(nats);
    const { purged } = await manager.streams.purge(streams.claims, { filter: subjects.claim('idle', 'http', 'last') });
    const { state } = await manager.streams.info(streams.claims, { subjects_filter: subjects.claim('idle', '*', '*') });
    expect([purged, Object.keys(state.subjects!).length]).toEqual([1, 2]);
    await event('last', 'run.started');
    expect((await Promise.all(ids.map(get))).map(({ claims }) => claims[0]!.run)).toEqual(Array(20).fill(1));
  });

  it.concurrent('runs an inconclusive claim again when it is due, at no strike', async () => {
    await stack.admin.call('register_repository', { name: 'gone', url: join(stack.folder, 'gone') });
    await create('unreachable', { ...unserved, pool: 'default', repository: { name: 'gone', base: shop.base } });
    await builder.call('claim_done', { task_id: 'unreachable', summary: 'It is done.', commit: 'a'.repeat(40) });
    const [retried, inconclusive] = [
      await event('unreachable', 'run.started'),
      await event('unreachable', 'run.inconclusive'),
    ];
    expect(retried).toMatchObject({ data: { run: 2, cause: 'retry' } });
    expect(Date.parse(retried!.time) - Date.parse(inconclusive!.time)).toBeGreaterThan(900);
    expect(await stack.admin.call('cancel_task', { task_id: 'unreachable' })).toMatchObject({ strikes: 0 });
  });

  it.concurrent('blocks a task whose heartbeats stopped, and not one that never had any', async () => {
    for (const task_id of ['quiet', 'silent'])
      await create(task_id).then(() => builder.call('start_task', { task_id }));
    await builder.call('heartbeat', { task_id: 'silent' });
    expect(await event('silent', 'task.blocked')).toMatchObject({
      data: { reason: expect.stringContaining('Abandoned') },
    });
    expect(await get('quiet')).toMatchObject({ status: 'in_progress' });
  });

  it('notices that a verified deploy has broken, and attests it no more', async () => {
    let code = 200;
    const { url } = await listen((_, response) => response.writeHead(code).end());
    await create('deploy', { recheck: 0.2, verification_steps: [{ type: 'http', command: url }] });
    await claim('deploy');
    expect(await event('deploy', 'recheck.finished')).toMatchObject({ data: { outcome: 'passed' } });
    expect(await builder.call('get_attestation', { task_id: 'deploy' })).toHaveProperty('signatures');
    code = 500;
    await event('deploy', 'task.regressed');
    expect((await get('deploy')).superseded_by).toBeDefined();
    await expect(builder.call('get_attestation', { task_id: 'deploy' })).rejects.toThrow('regressed');
  });
});

describe('evidence', () => {
  const inShop = () => ({ repository: { name: 'shop', base: shop.base } });
  const opens = { verification_steps: [{ type: 'command', command: 'grep -q open shop.txt' }] };

  async function push(branch: string, message: string, files: Record<string, string>) {
    await shop.commit(files);
    await shop.git('commit', '--quiet', '--amend', '--message', message);
    await shop.git('branch', '--force', branch);
    return shop.git('rev-parse', 'HEAD');
  }

  it('lets a base move forward, and elsewhere only for a reason', async () => {
    const base = await push('ahead', 'Paint', { 'door.txt': 'green' });
    await create('moving', inShop());
    const move = (input: object) => stack.admin.call('move_base', { task_id: 'moving', base, ...input });
    await move({});
    expect(await event('moving', 'base.moved')).toMatchObject({ data: { base, forward: true } });
    await expect(move({ base: shop.base })).rejects.toThrow(`does not descend from ${base}`);
    const back = ['move-base', 'moving', shop.base, '--reason', 'The paint was taken back.', '--json'];
    expect(JSON.parse((await cli(back, { url: stack.url, token: stack.admin.token })).stdout)).toMatchObject(inShop());
  });

  it('flags a commit once while work goes on, and claims on it once the task is blocked', async () => {
    await create('open-shop', { ...inShop(), ...opens });
    await builder.call('start_task', { task_id: 'open-shop' });
    await push('work', 'Try\n\nCountersign-Task: open-shop', { 'shop.txt': 'ajar' });
    expect((await reconcile()).actions).toMatchObject([{ task_id: 'open-shop', operation: 'flag_evidence' }]);

    await block('open-shop');
    expect((await reconcile()).actions).toMatchObject([{ operation: 'file_claim' }]);
    await builder.waitForVerdict('open-shop', 1);
    expect(await get('open-shop')).toMatchObject({ status: 'blocked', strikes: 0, misses: 1 });
    expect(await reconcile()).toMatchObject({ total: 0 });

    const commit = await push('work', 'Open\n\nCountersign-Task: open-shop', { 'shop.txt': 'open' });
    const dry = await cli(['reconcile', '--dry-run'], { url: stack.url, token: stack.admin.token });
    expect(dry.stdout).toMatch(new RegExp(`WOULD.*\nopen-shop +claim +Found commit ${commit}`));
    expect((await get('open-shop')).claims).toHaveLength(1);
    await reconcile();
    expect(await builder.waitForVerdict('open-shop', 2)).toMatchObject({
      status: 'verified',
      claims: [{}, { claimant: 'builder', commit }],
    });
  });

  it('closes a task only on an artifact that names it and is newer, and flags the rest once', async () => {
    const onDisk = (name: string) => join(stack.folder, `${name} report.md`);
    const contracts = {
      disk: { artifact: onDisk('disk') },
      old: { artifact: onDisk('old') },
      unnamed: { artifact: onDisk('unnamed') },
      undeclared: { artifact: onDisk('undeclared'), close_on_artifact: false },
      outside: { artifact: '/countersign-test/report.md' },
      committed: { ...inShop(), artifact: './notes/résumé.md' },
      trailer: { ...inShop(), artifact: 'notes/never.md' },
      similar: { ...inShop(), title: 'Paint the front door green' },
      unrelated: { ...inShop(), title: 'Paint the roof' },
    };
    for (const [id, more] of Object.entries(contracts))
      await create(id, { close_on_artifact: 'artifact' in more, ...more }).then(() => block(id));
    await push('notes', 'Paint the front door', { 'notes/résumé.md': 'Task committed is done.' });
    await push('other', 'Tidy\n\nCountersign-Task: trailer', { 'other.txt': 'tidy' });
    for (const id of ['disk', 'old', 'undeclared']) await writeFile(onDisk(id), `Task ${id} is done.`, { mode: 0o644 });
    await writeFile(onDisk('unnamed'), 'Confidential: unnamed-2 is done.', { mode: 0o644 });
    await utimes(onDisk('old'), 1e9, 1e9);

    const { actions, skipped } = await reconcile();
    const flagged = actions.filter(({ operation }) => operation === 'flag_evidence').map(({ task_id }) => task_id);
    expect(flagged).toEqual(['old', 'unnamed', 'similar']);
    expect(skipped).toEqual([expect.stringMatching(/^outside: .*COUNTERSIGN_ARTIFACT_ROOTS/)]);
    await builder.waitForVerdict('committed', 1);
    const statuses = Object.fromEntries(
      await Promise.all(Object.keys(contracts).map(async (id) => [id, (await get(id)).status])),
    );
    expect(Object.entries(statuses).filter(([, status]) => status !== 'blocked')).toEqual([
      ['disk', 'verified'],
      ['undeclared', 'claimed'],
      ['committed', 'verified'],
      ['trailer', 'claimed'],
    ]);
    expect(await reconcile()).toMatchObject({ total: 0 });
    expect(JSON.stringify(await stack.admin.call('list_events', { limit: 1000 })) + stack.logs()).not.toContain(
      'Confidential',
    );
  });
});

it('sweeps a large board through indexes', async () => {
  const client = await stack.sql.connect();
  await client.query(`BEGIN;
    INSERT INTO countersign.tasks (id, position, status, status_since, assigner, pool, ready, state)
      SELECT 'many-' || n, 1000 + n, 'in_progress', now(), 'admin', 'default', false, '{}' FROM generate_series(1, 5000) n;
    ANALYZE countersign.tasks`);
  const plan = async (text: string, ...values: unknown[]) =>
    JSON.stringify((await client.query(`EXPLAIN ${withTables(text, 'everything')}`, values)).rows);
  const plans = [
    await plan(boardStatements.runs, 0, new Date()),
    await plan(boardStatements.rechecks, 0, new Date()),
    await plan(boardStatements.watched, 0),
  ];
  await client.query('ROLLBACK').finally(() => client.release());
  expect(plans.map((each) => each.match(/Seq Scan|tasks_\w+/g)?.filter((name) => !/_\d$/.test(name)))).toEqual([
    ['tasks_by_status', 'tasks_by_recheck'],
    ['tasks_by_recheck'],
    ['tasks_watched'],
  ]);
});
