import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({ services: ['reconciler', 'verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '0.2' } });
const OPENS = { type: 'command', name: 'opens', command: 'grep -q open shop.txt' };
const OPEN = { 'shop.txt': 'open\n' };
const event = async (task_id: string, type: string) =>
  (await stack.admin.call('list_events', { task_id, type, wait: 30 } as never)).events[0]?.data;

let builder: TestActor, owner: TestActor, key: string;

beforeAll(async () => {
  [builder, owner] = await Promise.all([stack.actor('builder', ['worker']), stack.actor('owner', ['assigner'])]);
  key = join(stack.folder, 'key.pem');
  await writeFile(key, (await stack.admin.call('get_audit_status', {})).public_key!);
});

/** A repository, and a task of the same name. */
async function given(name: string, settings = {}) {
  await mkdir(join(stack.folder, name));
  const shop = await makeRepository(join(stack.folder, name), { 'shop.txt': 'closed\n' });
  await stack.admin.call('register_repository', { name, url: shop.url, ...settings });
  const onMain = async (...commands: string[][]) => {
    await shop.git('switch', '--quiet', 'main');
    for (const command of commands) await shop.git(...command);
    return shop.git('rev-parse', 'HEAD');
  };
  return {
    ...shop,
    onMain,
    push: async (files: Files) => onMain(['merge', await shop.commit(files, 'main')]),
    squash: (commit: string) => onMain(['merge', '--squash', commit], ['commit', '--message', 'Squashed']),
    lookUp: (sha: string) => stack.admin.call('get_commit', { name, sha }),
    async claim(commit: string, terms = {}, id = name) {
      await owner.call('create_task', {
        ...{ id, title: 'Open', acceptance_criteria: ['It is open'], assignee: 'builder' },
        repository: { name, base: shop.base },
        verification_steps: [OPENS as never],
        accept_disclosures: ['change_not_demonstrated'],
        ...terms,
      });
      return (await builder.claimAndWait({ task_id: id, summary: 'Opened the shop.', commit })).status;
    },
    async check(commit: string, ...options: string[]) {
      const file = join(stack.folder, `${name}.json`);
      await writeFile(file, JSON.stringify(await owner.call('get_attestation', { task_id: name })));
      const args = ['check-attestation', file, '--key', key, '--commit', commit, '--repository', name, ...options];
      const { code, stdout } = await cli(args, { cwd: shop.url });
      return `${code} ${stdout}`;
    },
  };
}

it.for([
  ['followed', () => ({ follow: 'main' })],
  ['pinned', (base: string) => ({ base })],
] as const)('sees the revert of a squash, on a %s base', async ([name, place]) => {
  const shop = await given(name);
  const commit = await shop.commit(OPEN);
  expect(await shop.claim(commit, { repository: { name, ...place(shop.base) }, recheck: 0.2 })).toBe('verified');
  expect(await event(name, 'recheck.finished')).toMatchObject({ outcome: 'passed' });
  await shop.push({ 'other.txt': 'Another task’s\n' });
  const squash = await shop.squash(commit);
  expect(await event(name, 'task.landed')).toEqual({ commit: squash, branch: 'main' });

  const revert = await shop.onMain(['revert', '--no-edit', squash]);
  expect(await event(name, 'task.reverted')).toEqual({ commit: revert });
  expect(await event(name, 'task.regressed')).toMatchObject({ result: { base: revert } });
  await expect(owner.call('get_attestation', { task_id: name })).rejects.toThrow(`${revert} has reverted it`);
  expect(await shop.lookUp(commit)).toMatchObject({ verified: false, reason: expect.stringContaining('reverted') });
});

it('vouches for the merge that ran, and not for a commit that passes only when merged', async () => {
  const shop = await given('merged');
  const commit = await shop.commit(OPEN);
  const tip = await shop.push({ 'key.txt': 'Here\n' });
  const verification_steps = [{ ...OPENS, command: `test -f key.txt && ${OPENS.command}` }];
  const repository = { name: 'merged', follow: 'main' };
  expect(await shop.claim(commit, { repository, verification_steps })).toBe('verified');
  expect(await shop.check(commit)).toMatch(`1 REFUSED`);
  expect(await shop.check(commit, '--task', 'merged')).toMatch(`as merged onto ${tip}`);
  expect(await shop.lookUp(commit)).toMatchObject({ verified: false });

  const squash = await shop.squash(commit);
  expect(await shop.check(squash)).toMatch(`0 ${squash} is verified`);
  expect(await shop.lookUp(squash)).toMatchObject({ verified: true, tasks: ['merged'] });
});

it('does not count a task that replaced the repository’s steps, unless it is asked for by name', async () => {
  const shop = await given('replaced', { default_steps: [OPENS] });
  const commit = await shop.commit({ 'shop.txt': 'burnt down\n' });
  expect(await shop.claim(commit, { verification_steps: [{ type: 'command', command: 'true' }] })).toBe('verified');
  const reason = 'replaced did not run the repository’s step opens';
  expect(await shop.lookUp(commit)).toMatchObject({ verified: false, reason: expect.stringContaining(reason) });
  expect(await shop.check(commit)).toMatch(new RegExp(`^1 REFUSED.*${reason}`));
  expect(await shop.check(commit, '--task', 'replaced')).toMatch(/^0 /);
});

it('runs a required step whatever the contract says', async () => {
  const shop = await given('required');
  const update = ['repo', 'floor', 'required', '--require-run', 'grep -qv burnt shop.txt'];
  expect(await cli(update, { url: stack.url, token: stack.admin.token })).toMatchObject({ code: 0 });
  expect(await shop.claim(await shop.commit({ 'shop.txt': 'open, and burnt\n' }))).toBe('in_progress');
  const commit = await shop.commit(OPEN);
  await builder.claimAndWait({ task_id: 'required', summary: 'Opened the shop.', commit });
  expect(await shop.check(commit)).toMatch(/^0 /);
});

it('counts work only on a base that is on the branch, or is verified in turn', async () => {
  const shop = await given('stacked');
  const lower = await shop.commit({ 'shop.txt': 'ajar\n' });
  const upper = await shop.commit(OPEN, lower);
  await shop.claim(upper, { repository: { name: 'stacked', base: lower } });
  const reason = `stacked started from ${lower}, which is not verified and is not on main.`;
  expect(await shop.lookUp(upper)).toMatchObject({ verified: false, reason });
  expect(await shop.check(upper)).toMatch(reason);

  await shop.claim(lower, { verification_steps: [{ ...OPENS, command: 'grep -q ajar shop.txt' }] }, 'lower');
  expect(await shop.lookUp(upper)).toMatchObject({ verified: true, tasks: ['stacked'] });
  expect(await shop.check(upper)).toMatch(/^0 /);
});

it('counts work on a commit of which only the merge was judged', async () => {
  const shop = await given('beyond');
  await shop.push({ 'other.txt': 'Another task’s\n' });
  const lower = await shop.commit(OPEN);
  await shop.claim(lower, { repository: { name: 'beyond', follow: 'main' } }, 'beneath');
  const upper = await shop.commit({ 'shop.txt': 'wide open\n' }, lower);
  await shop.claim(upper, { repository: { name: 'beyond', base: lower } });
  expect([await shop.lookUp(lower), await shop.lookUp(upper)]).toMatchObject([{ verified: false }, { verified: true }]);
});

it('does not let two trees off the branch vouch for each other', async () => {
  const shop = await given('circle');
  const one = await shop.commit(OPEN);
  const other = await shop.commit({ 'shop.txt': 'wide open\n' }, one);
  const back = await shop.commit(OPEN, other);
  expect(await shop.claim(other, { repository: { name: 'circle', base: one } })).toBe('verified');
  expect(await shop.claim(back, { repository: { name: 'circle', base: other } }, 'back')).toBe('verified');
  expect([await shop.lookUp(other), await shop.lookUp(back)]).toMatchObject([{ verified: false }, { verified: false }]);
});

it('sends a conflict back at no strike, and verifies the rebase', async () => {
  const shop = await given('conflict');
  const commit = await shop.commit(OPEN);
  const tip = await shop.push({ 'shop.txt': 'closed for lunch\n' });
  expect(await shop.claim(commit, { repository: { name: 'conflict', follow: 'main' } })).toBe('in_progress');
  const { stdout } = await cli(['show', 'conflict'], { url: stack.url, token: builder.token });
  expect(stdout).toMatch(/0 of 3 strikes[^]*conflicts with main in shop\.txt/);

  const rebased = { task_id: 'conflict', summary: 'Opened the shop.', commit: await shop.commit(OPEN, tip) };
  expect(await builder.claimAndWait(rebased)).toMatchObject({ status: 'verified', strikes: 0 });
  expect(await shop.check(rebased.commit)).toMatch(/^0 /);
});

it('lets an approval stand for the same change on a later tip, and for no other', async () => {
  const shop = await given('once');
  const terms = {
    repository: { name: 'once', follow: 'main' },
    verification_steps: [{ ...OPENS, command: 'test -f shop.txt' }],
    accept_disclosures: [],
  };
  const change = { 'shop.js': 'exports.open = () => true;\n' };
  expect(await shop.claim(await shop.commit(change), terms)).toBe('awaiting_approval');
  await owner.call('approve', { task_id: 'once', decision: 'approved', acknowledge: ['change_not_demonstrated'] });
  const tip = await shop.push({ 'other.txt': 'Another task’s\n' });
  expect(await shop.claim(await shop.commit(change, tip), { ...terms, supersedes: 'once' }, 'rebased')).toBe(
    'verified',
  );
  expect(await event('rebased', 'claim.approved')).toMatchObject({ by: 'owner' });
  const other = await shop.commit({ 'shop.js': 'exports.open = () => false;\n' }, tip);
  expect(await shop.claim(other, { ...terms, supersedes: 'rebased' }, 'altered')).toBe('awaiting_approval');
});

it('counts a fix after the verdict as one piece of work, and tells verified from landed', async () => {
  const shop = await given('pushed');
  const run = async (...args: string[]) => (await cli(args, { url: stack.url, token: owner.token })).stdout;
  const rollup = async () => (await owner.call('get_rollup', { plan: 'pushed' })).by_landing;
  const landings = async () => (await owner.call('get_report', {})).by_landing?.landed ?? 0;
  const terms = { repository: { name: 'pushed', base: shop.base }, accept_disclosures: ['change_not_demonstrated'] };
  const task = { key: 'open', title: 'Open', acceptance_criteria: ['It is open'], verification_steps: [OPENS] };
  await owner.call('apply_plan', { name: 'pushed', tasks: [{ ...task, ...terms, recheck: '1h' }] } as never);
  const before = await landings();

  let [task_id, commit] = ['pushed-open', await shop.commit(OPEN)];
  await builder.claimAndWait({ task_id, summary: 'Opened the shop.', commit });
  for (const id of ['second-push', 'third-push']) {
    expect(await rollup()).toEqual({ landed: 0, unlanded: 1, reverted: 0 });
    await builder.call('create_task', { id, title: 'Open', acceptance_criteria: ['It is open'], supersedes: task_id });
    expect(await run('rollup', '--plan', 'pushed')).toBe('0 of 1 verified\n  assigned: 1\n');
    [task_id, commit] = [id, await shop.commit({ [`${id}.txt`]: 'Welcome\n' }, commit)];
    await builder.claimAndWait({ task_id, summary: 'Opened the shop.', commit });
  }
  expect(await run('list', '--landing', 'unlanded', '--repository', 'pushed')).toMatch(
    /^ID.*\nthird-push +verified, not landed .*\n$/,
  );
  expect(await run('stop-recheck', task_id, 'It is seasonal.')).toBe('Task third-push will not be rechecked.\n');

  await shop.squash(commit);
  await event(task_id, 'task.landed');
  await stack.admin.call('reconcile', {});
  expect(await run('lineage', task_id)).toMatch(/(verified, superseded.*\n.*){2}verified, landed/);
  expect(await run('rollup', '--plan', 'pushed')).toMatch(/^1 of 1 verified: 1 landed\n/);
  expect(await landings()).toBe(before + 1);
  expect((await owner.call('get_report', {})).thrashed.total).toBe(0);
});

it('lands the old commit of a superseded task, and reports its lineage once', async () => {
  const shop = await given('early');
  const first = await shop.commit(OPEN);
  await shop.claim(first);
  const before = (await owner.call('get_report', {})).by_landing!;
  await builder.call('create_task', {
    id: 'later',
    title: 'Open',
    acceptance_criteria: ['It is open'],
    supersedes: 'early',
  });
  const second = await shop.commit({ 'sign.txt': 'Welcome\n' }, first);
  await builder.claimAndWait({ task_id: 'later', summary: 'Opened the shop.', commit: second });
  const landed = await shop.squash(first);
  expect(await event('early', 'task.landed')).toMatchObject({ commit: landed });
  expect((await owner.call('get_report', {})).by_landing).toEqual(before);
  expect(await stack.admin.call('verify_audit', { projections: true })).toMatchObject({ ok: true });
});

it('goes on from its bookmark after a restart', async () => {
  const shop = await given('kept', { branch: 'main' });
  const commit = await shop.commit(OPEN);
  await shop.claim(commit);
  await stack.admin.call('reconcile', {});
  await stack.processes.reconciler.stop();
  const landed = await shop.squash(commit);
  await shop.push({ 'shop.txt': 'open late\n' });
  // This bookmark is ahead of the record, so the landing is found only by comparing old commits again.
  const ahead = { branches: [{ name: 'main', tip: landed }], since: '2999-01-01T00:00:00.000Z' };
  const move = `UPDATE countersign.bookmarks SET bookmark = bookmark::jsonb || $1 WHERE repository = 'kept'`;
  expect((await stack.sql.query(move, [ahead])).rowCount).toBe(1);

  await stack.start('reconciler', { COUNTERSIGN_EVIDENCE_INTERVAL: '1d' });
  await stack.admin.call('reconcile', {});
  expect((await owner.call('get_task', { task_id: 'kept' })).landed).toBeUndefined();
  await stack.sql.query('DELETE FROM countersign.bookmarks');
  await stack.admin.call('reconcile', {});
  expect(await event('kept', 'task.landed')).toMatchObject({ commit: landed });
});
