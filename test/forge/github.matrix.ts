import { spawnSync } from 'node:child_process';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { asService } from '../escalation/scenes';
import { type RunningService, useStack } from '../support/stack';
import type { CheckRun, Hosted } from './github/hosted';
import { Refusal } from './github/routes';
import { StandIn, type Webhook } from './github/stand-in';
import { FALSE_FIX, FIX, SHOP, STEP } from './support/shop';

vi.setConfig({ testTimeout: 180_000 });
const stack = useStack({ services: ['reconciler', 'verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '0.5' } });
let github: StandIn, forge: RunningService;
/** It is private, and no service has a credential for it. It is in a project of its own, where Gitea's tests use `default`. */
let shop: Hosted;

function startForge(every: string, project = 'acme'): Promise<RunningService> {
  const repositories = { shop: { path: shop.path, project } };
  const settings = { name: 'github', type: 'github', ...github.settings, repositories };
  return stack.start('forge', { COUNTERSIGN_FORGES: JSON.stringify([settings]), COUNTERSIGN_FORGE_EVERY: every });
}

beforeAll(async () => {
  github = await StandIn.start();
  shop = await github.host('acme/shop', SHOP);
  await stack.admin.call('create_project', { name: 'acme' });
  await stack.admin.call('save_pool', { name: 'default', projects: ['acme'] });
  await stack.admin.call('create_actor', {
    name: 'dana',
    projects: { acme: ['worker'] },
    forge_users: ['github:maker'],
  });
  await stack.admin.call('create_actor', {
    name: 'lee',
    projects: { acme: ['assigner'] },
    forge_users: ['github:lee'],
  });
  await stack.admin.call('register_repository', {
    name: 'shop',
    project: 'acme',
    url: shop.url,
    required_steps: [STEP],
  });
  // Until the last tests, only a webhook has the service look.
  forge = await startForge('1h');
  github.webhookUrl = `${forge.url}/webhooks/github`;
});
afterEach(() => expect(github.faults.splice(0)).toEqual([]));
afterAll(() => github?.close());

/** The commit's run once it has completed, and is another than `before`. */
const settled = (commit: string, before?: CheckRun) =>
  github.until(() => {
    const run = shop.check(commit);
    return run !== before && run?.status === 'completed' && run.conclusion !== 'cancelled' && run;
  });
const said = ({ conclusion, title }: CheckRun) => `${conclusion}: ${title}`;
const taskOf = ({ summary }: CheckRun) =>
  stack.admin.call('get_task', { task_id: /, task `([^`]+)`/.exec(summary!)![1]! });
const runsOn = (commit: string) => shop.runs.filter(({ head_sha }) => head_sha === commit);

/** A new module with a test of it. */
const feature = (name: string, value = 'price + 1', expected = 4) => ({
  [`${name}.js`]: `module.exports = (price) => ${value};\n`,
  [`test/${name}.test.js`]: `require('node:test')('${name}', () => require('node:assert').equal(require('../${name}')(3), ${expected}));\n`,
});

it('fails a false claim on its lines, runs it again at no strike, and passes its fix', async () => {
  const pull = await shop.open(FALSE_FIX);
  const untrue = pull.commit;
  const failed = await settled(untrue);
  expect(said(failed)).toBe('failure: Rejected: tests failed');
  expect(failed.annotations).toContainEqual(
    expect.objectContaining({ path: 'test/many.test.js', start_line: 1, annotation_level: 'failure' }),
  );

  await shop.rerun(untrue);
  const again = await settled(untrue, failed);
  expect(again).toMatchObject({ conclusion: 'failure', annotations: { length: failed.annotations.length } });
  expect(await taskOf(again)).toMatchObject({ strikes: 1, claims: { length: 2 } });

  await shop.push(pull, FIX);
  expect(said(await settled(pull.commit))).toBe('success: Verified: 2 tests passed');
  expect([shop.mayMerge(untrue), shop.mayMerge(pull.commit)]).toEqual([false, true]);
});

it("runs a stranger's fork once someone has approved it, and again for its suite's button", async () => {
  const pull = await shop.open(feature('theirs', 'price'), { fork: 'live', author: 'stranger' });
  const waiting = await settled(pull.commit);
  expect(said(waiting)).toBe('action_required: Waits for leave to run');
  // An approval counts only in a later second than the check that asks for it.
  github.aheadMs += 2000;
  await shop.review(pull, 'lee', 'APPROVED');
  const failed = await settled(pull.commit, waiting);
  expect(said(failed)).toBe('failure: Rejected: tests failed');
  await shop.rerun(pull.commit, 'check_suite');
  expect(await taskOf(await settled(pull.commit, failed))).toMatchObject({ claims: { length: 2 } });
});

it('passes a merge group once, and fails at no strike one whose members break each other', async () => {
  const fix = shop.pulls[0]!;
  const tax = await shop.open(feature('tax'));
  const label = await shop.open(feature('label', "require('./shop').total(price)", 3));
  const alone = await Promise.all([fix, tax, label].map(({ commit }) => settled(commit)));
  expect(alone.map(({ conclusion }) => conclusion)).toEqual(['success', 'success', 'success']);

  const [first, second, third] = [await shop.enqueue(fix), await shop.enqueue(tax), await shop.enqueue(label)];
  const groups = await Promise.all([first, second, third].map(({ commit }) => settled(commit)));
  expect(groups.map(({ conclusion }) => conclusion)).toEqual(['success', 'success', 'failure']);
  expect(groups[2]!.annotations).toContainEqual(expect.objectContaining({ path: 'test/label.test.js' }));
  expect(await taskOf(alone[2]!)).toMatchObject({ status: 'verified', strikes: 0 });

  await shop.advance();
  await shop.rerun(third.commit);
  expect((await settled(third.commit, groups[2])).conclusion).toBe('failure');
  expect(runsOn(second.commit)).toEqual([groups[1]]);

  await shop.advance();
  await shop.dequeue(third);
  const { id: task_id } = await taskOf(alone[1]!);
  const { events } = await stack.admin.call('list_events', { task_id, type: 'task.landed', wait: 30 } as never);
  expect(events[0]?.data).toEqual({ commit: second.commit, branch: 'main' });
  expect(await stack.admin.call('get_commit', { name: 'shop', sha: second.commit })).toMatchObject({ verified: true });
});

it('claims only the newest push, once, when webhooks come late, backwards and twice', async () => {
  const [url, from] = [github.webhookUrl!, github.webhooks.length];
  const deliver = async (webhook: Webhook) => (await fetch(url, { method: 'POST', ...webhook })).status;
  github.webhookUrl = undefined;
  const pull = await shop.open(feature('late'));
  const old = pull.commit;
  await shop.push(pull, feature('late', 'price'));
  github.webhookUrl = url;
  const late = github.webhooks.slice(from).reverse();
  expect(await deliver({ ...late[0]!, body: Buffer.from('{}') })).toBe(401);
  for (const webhook of [...late, ...late]) expect(await deliver(webhook)).toBe(202);
  const failed = await settled(pull.commit);

  for (const webhook of github.webhooks) await deliver(webhook);
  await shop.push(pull, feature('late'));
  expect(await taskOf(await settled(pull.commit))).toMatchObject({ strikes: 1, claims: { length: 2 } });
  expect([runsOn(old), runsOn(failed.head_sha)]).toEqual([[], [failed]]);
});

it('waits out a rate limit and an outage', async () => {
  const troubles = [
    new Refusal(403, 'You have exceeded a secondary rate limit.', { 'retry-after': '1' }),
    new Refusal(503, 'Service Unavailable'),
    'lose the answer' as const,
  ];
  github.access.revokeAll();
  github.trouble = (route) => (/^P.*check-runs/.test(route) ? troubles.shift() : undefined);
  const { commit } = await shop.open(feature('patient'));
  const run = await settled(commit);
  expect([run.conclusion, troubles, runsOn(commit)]).toEqual(['success', [], [run]]);
  expect(await taskOf(run)).toMatchObject({ strikes: 0, claims: { length: 1 } });
});

it('finds a pull request and its merge group with no webhook, and writes nothing again after a restart', async () => {
  github.webhookUrl = undefined;
  await forge.stop();
  const before = structuredClone(shop.runs);
  forge = await startForge('0.5s');
  const pull = await shop.open(feature('unheard'));
  expect((await settled(pull.commit)).conclusion).toBe('success');
  const { commit } = await shop.enqueue(pull);
  expect((await settled(commit)).conclusion).toBe('success');
  expect(shop.runs.filter(({ head_sha }) => ![pull.commit, commit].includes(head_sha))).toEqual(before);
});

it('gives a login to the reconciler, and to a pool only for the address of what it has open', async () => {
  async function as(user: Parameters<typeof asService>[1]) {
    const client = await asService(stack, user);
    return (input: object) => client.call('get_fetch_login', { url: shop.url, ...input });
  }
  const reconciler = await as('reconciler');
  expect(github.access.tokens.has((await reconciler({})).login!.password)).toBe(true);
  const pool = await as('verifier-default');
  const { id: task_id } = await taskOf(shop.runs[0]!);
  for (const job of [undefined, { task_id }, { early_run: 'none' }])
    await expect(pool({ job })).rejects.toMatchObject({ code: 'E_FORBIDDEN' });
  const issued = github.access.tokens.size;
  await stack.admin.call('run_base_early', { name: 'shop', base: shop.pulls[1]!.commit });
  await github.until(() => github.access.tokens.size > issued);
  const { rows } = await stack.sql.query('SELECT id AS early_run FROM countersign.early_runs ORDER BY time DESC');
  expect(await pool({ job: rows[0] })).toHaveProperty('login');
  expect(await pool({ job: rows[0], url: `${shop.url}/` })).toEqual({});
  await expect((await as('escalation'))({})).rejects.toMatchObject({ code: 'E_FORBIDDEN' });

  await forge.stop();
  expect(await reconciler({})).toEqual({});
  forge = await startForge('1h', 'another');
  await forge.until(() => forge.output().includes('shop is registered in the project acme'));
  expect(await reconciler({})).toEqual({});
  await forge.stop();
  const url = `${github.origin}/acme/other.git`;
  await stack.admin.call('update_repository', { name: 'shop', url });
  forge = await startForge('1h');
  expect([await reconciler({ url }), await reconciler({})]).toEqual([{}, {}]);
});

it('has kept no token in a log, a file or the database', async () => {
  const tokens = [...github.access.tokens.keys()].flatMap((token) => [token, btoa(`x-access-token:${token}`)]);
  expect(tokens.length).toBeGreaterThan(20);
  expect(spawnSync('grep', ['-rlsF', tokens.join('\n'), stack.folder], { encoding: 'utf8' }).stdout).toBe('');
  const { rows } = await stack.sql.query(`SELECT schema_to_xml('countersign', true, false, '')::text AS all`);
  expect(rows[0].all).toContain('acme/shop');
  expect(tokens.filter((token) => rows[0].all.includes(token))).toEqual([]);
});
