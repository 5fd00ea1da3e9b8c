import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Task } from '@countersign/contracts/task';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({ services: ['reconciler', 'verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '0.2' } });
const run = (command: string, more = {}) => ({ type: 'command' as const, command, ...more });
const event = (task_id: string, type: string) => stack.admin.call('list_events', { task_id, type, wait: 30 } as never);
const reasonOf = ({ status, claims }: Task) => `${status}: ${claims[0]?.verdict?.notes}`;

let builder: TestActor, owner: TestActor;

beforeAll(async () => {
  [builder, owner] = await Promise.all([stack.actor('builder', ['worker']), stack.actor('owner', ['assigner'])]);
});

async function given(name: string, settings = {}) {
  await mkdir(join(stack.folder, name));
  const shop = await makeRepository(join(stack.folder, name), { 'shop.txt': 'closed\n' });
  await stack.admin.call('register_repository', { name, url: shop.url, ...settings });
  async function from(start: string[], commands: string[][]) {
    for (const command of [['switch', '--quiet', ...start], ...commands]) await shop.git(...command);
    return shop.git('rev-parse', 'HEAD');
  }
  const ids = (keys: string[]) => keys.map((key) => `${name}-${key}`);
  return {
    ...shop,
    on: (commit: string, ...commands: string[][]) => from(['--detach', commit], commands),
    onMain: (...commands: string[][]) => from(['main'], commands),
    /** A task whose step finds the text that the first of the files now has. */
    async verified(key: string, files: Files, { parent = shop.base, ...terms }: Record<string, unknown> = {}) {
      const [path, text] = Object.entries(files)[0]!;
      const [task_id, commit] = [`${name}-${key}`, await shop.commit(files, parent as string)];
      await owner.call('create_task', {
        ...{ id: task_id, title: 'Stock', acceptance_criteria: ['It is there'], assignee: 'builder' },
        repository: { name, base: parent as string },
        verification_steps: [run(`grep -q ${String(text).trim()} ${path}`)],
        ...terms,
      });
      expect((await builder.claimAndWait({ task_id, summary: 'Stocked the shop.', commit })).status).toBe('verified');
      return commit;
    },
    check: (sha: string, keys: string[], base = shop.base) =>
      owner.call('check_commit', { name, sha, base, tasks: ids(keys), wait: 60 }),
    lookUp: (sha: string) => stack.admin.call('get_commit', { name, sha }),
  };
}

const merge = (commit: string) => ['merge', '--no-ff', '--no-edit', commit];
const squash = (commit: string) => [
  ['merge', '--squash', commit],
  ['commit', '--message', 'Squashed'],
];

it('verifies a merge, a squash and a rebase, counts in no figure, and stops counting at a revert', async () => {
  const shop = await given('ways', { required_steps: [run('test -f shop.txt')] });
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' });
  const hidden = { verification_steps: [run('grep -q dark rum.txt', { hidden: true })] };
  const rum = await shop.verified('rum', { 'rum.txt': 'dark\n' }, hidden);
  const base = await shop.onMain(['merge', await shop.commit({ 'sign.txt': 'Welcome\n' })]);
  const before = await stack.admin.call('get_report', {});

  const merged = await shop.on(base, merge(tea), merge(rum));
  expect(await shop.lookUp(merged)).toMatchObject({ verified: false });
  const args = ['check-commit', merged, '--base', 'main', '--task', 'ways-tea,ways-rum', '--repository', 'ways'];
  const { code, stdout } = await cli(args, { url: stack.url, token: owner.token, cwd: shop.url });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/✓ step-2\n[^]*✓ step-2 \(ways-rum\) \(hidden\)/)]);
  const rebased = await shop.on(base, ['cherry-pick', rum, tea]);
  const task = await shop.check(rebased, ['rum', 'tea'], base);
  expect(JSON.stringify(task)).not.toContain('dark');
  const squashed = await shop.onMain(...squash(tea), ...squash(rum));
  expect(await shop.lookUp(squashed)).toMatchObject({ tasks: ['ways-rum', 'ways-tea'], combination: task.id });
  await owner.call('get_attestation', { task_id: task.id });

  const { claims, first_pass, lineage_lengths } = before;
  expect(await stack.admin.call('get_report', {})).toMatchObject({ claims, first_pass, lineage_lengths });
  await event('ways-rum', 'task.landed');
  await shop.onMain(['revert', '--no-edit', squashed]);
  await event('ways-rum', 'task.reverted');
  expect(await shop.lookUp(squashed)).toMatchObject({ verified: false, reason: expect.stringContaining('reverted') });
  await expect(owner.call('get_attestation', { task_id: task.id })).rejects.toThrow('has reverted it');
  expect((await owner.call('get_task', { task_id: task.id })).landed).toBeUndefined();
  expect(await stack.admin.call('verify_audit', { projections: true })).toMatchObject({ ok: true });
});

it('rejects a commit with more, less or other than the verified changes, and one that they break together', async () => {
  const shop = await given('exact', { required_steps: [run('test ! -f tea.txt -o ! -f rum.txt', { name: 'room' })] });
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' });
  const rum = await shop.verified('rum', { 'rum.txt': 'dark\n' });
  const rival = await shop.verified('rival', { 'tea.txt': 'black\n' });
  const more = await shop.commit({ 'back-door.txt': 'open\n' }, tea);
  const resolved = await shop.on(tea, [...merge(rival), '--strategy-option', 'ours']);
  const both = await shop.on(tea, merge(rum));
  expect(reasonOf(await shop.check(more, ['tea']))).toMatch(/^rejected.* differs in back-door.txt/);
  expect(reasonOf(await shop.check(tea, ['tea', 'rum']))).toMatch(/^rejected.* differs in rum.txt/);
  expect(reasonOf(await shop.check(resolved, ['tea', 'rival']))).toMatch(/^rejected.* conflicts .* in tea.txt/);
  expect(reasonOf(await shop.check(tea, ['tea'], rum))).toMatch(/^rejected.* does not descend/);
  expect(reasonOf(await shop.check(more, ['tea'], more))).toMatch(/^rejected.* has the files of/);
  expect(reasonOf(await shop.check('1'.repeat(40), ['tea']))).toMatch(/^rejected.* is not a commit of exact/);

  const args = ['check-commit', both, '--base', 'main', '--task', 'exact-tea,exact-rum', '--repository', 'exact'];
  const { code, stdout } = await cli(args, { url: stack.url, token: owner.token, cwd: shop.url });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/✗ room[^]*costs no strike/)]);
  for (const sha of [more, both]) expect(await shop.lookUp(sha)).toMatchObject({ verified: false });
  expect(await owner.call('get_inbox', {})).toMatchObject({ notices: [], approvals: [], reviews: [] });
});

it('holds the commit’s base, and each member’s, to the rule for bases', async () => {
  const shop = await given('bases');
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' });
  const stray = await shop.commit({ 'back-door.txt': 'open\n' });
  const sha = await shop.on(stray, merge(tea));
  expect((await shop.check(sha, ['tea'], stray)).status).toBe('verified');
  expect(await shop.lookUp(sha)).toMatchObject({ verified: false, reason: expect.stringContaining('not on main') });

  const rum = await shop.verified('rum', { 'rum.txt': 'dark\n' }, { parent: stray });
  await expect(shop.check(await shop.on('main', ['cherry-pick', rum]), ['rum'])).rejects.toThrow('not on main');
});

it('combines stacked work, with its dependency among the tasks, in the base or landed and rewritten', async () => {
  const shop = await given('stack');
  const lower = await shop.verified(
    'lower',
    { 'shop.txt': 'ajar\n' },
    { verification_steps: [run('grep -v closed shop.txt')] },
  );
  const upper = await shop.verified('upper', { 'shop.txt': 'open\n' }, { parent: lower });
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' }, { parent: lower, depends_on: ['stack-lower'] });
  expect((await shop.check(await shop.on('main', ...squash(upper)), ['upper', 'lower'])).status).toBe('verified');
  const alone = await shop.on('main', ['cherry-pick', tea]);
  expect(reasonOf(await shop.check(alone, ['tea']))).toMatch('build on the work of stack-lower');

  const car = await shop.on('main', ...squash(lower));
  const next = await shop.on(car, ['cherry-pick', tea]);
  await shop.check(next, ['tea'], car);
  expect(await shop.lookUp(next)).toMatchObject({ verified: true });

  await shop.onMain(['merge', car]);
  await event('stack-lower', 'task.landed');
  const base = await shop.onMain(['cherry-pick', upper]);
  expect((await shop.check(await shop.on(base, ['cherry-pick', tea]), ['lower', 'tea'], base)).status).toBe('verified');
});

it('takes no dependency for part of the work that was judged with it', async () => {
  const shop = await given('swap');
  const lower = await shop.verified('lower', { 'rum.txt': 'dark\n' });
  const terms = { parent: lower, repository: { name: 'swap', follow: 'main' }, depends_on: ['swap-lower'] };
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' }, terms);
  const other = await shop.verified('other', { 'gin.txt': 'dry\n' }, { supersedes: 'swap-lower' });
  expect(reasonOf(await shop.check(await shop.on(other, merge(tea)), ['other', 'tea']))).toMatch('differs in rum.txt');
});

it('combines work with its superseded dependency, or with the successor among the tasks or in the base', async () => {
  const shop = await given('heir');
  const lower = await shop.verified('lower', { 'rum.txt': 'dark\n' });
  const terms = { parent: lower, repository: { name: 'heir', follow: 'main' }, depends_on: ['heir-lower'] };
  const tea = await shop.verified('tea', { 'tea.txt': 'green\n' }, terms);
  const other = await shop.verified('other', { 'rum.txt': 'white\n' }, { supersedes: 'heir-lower' });
  const statusOf = async (...given: Parameters<typeof shop.check>) => (await shop.check(...given)).status;
  expect(await statusOf(tea, ['tea', 'lower'])).toBe('verified');
  expect(reasonOf(await shop.check(await shop.on('main', ['cherry-pick', tea]), ['tea']))).toMatch('heir-lower');

  const car = await shop.on('main', ...squash(other));
  const next = await shop.on(car, ['cherry-pick', tea]);
  expect([await statusOf(next, ['tea', 'other']), await statusOf(next, ['tea'], car)]).toEqual([
    'verified',
    'verified',
  ]);
});

it('takes of a followed task only what its merge added, and not what the branch has reverted since', async () => {
  const shop = await given('follow');
  const risky = await shop.commit({ 'risky.txt': 'Unverified\n' });
  const pushed = await shop.onMain(...squash(risky));
  const tea = await shop.verified(
    'tea',
    { 'tea.txt': 'green\n' },
    { parent: risky, repository: { name: 'follow', follow: 'main' } },
  );
  const base = await shop.onMain(['revert', '--no-edit', pushed]);
  expect(reasonOf(await shop.check(await shop.on(base, merge(tea)), ['tea'], base))).toMatch('differs in risky.txt');
  expect((await shop.check(await shop.on(base, ['cherry-pick', tea]), ['tea'], base)).status).toBe('verified');
});
