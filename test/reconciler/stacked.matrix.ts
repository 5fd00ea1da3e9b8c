import { hash } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Bundles } from '@countersign/tasks/store/pools/bundles';
import { type Files, makeRepository } from '@countersign/verifier/testing/repository';
import { beforeAll, expect, it } from 'vitest';
import { cli } from '../support/cli';
import { type TestActor, useStack } from '../support/stack';

const stack = useStack({ services: ['reconciler', 'verifier'], env: { COUNTERSIGN_EVIDENCE_INTERVAL: '0.2' } });
const event = async (task_id: string, type: string) =>
  (await stack.admin.call('list_events', { task_id, type, wait: 30 } as never)).events[0]?.data;
const check = (command: string) => ({ verification_steps: [{ type: 'command', command }] });

let builder: TestActor, owner: TestActor;

beforeAll(async () => {
  [builder, owner] = await Promise.all([stack.actor('builder', ['worker']), stack.actor('owner', ['assigner'])]);
});

/** A repository, whose tasks follow `main` and have its name before their own. */
async function given(name: string, files: Files, settings = {}) {
  await mkdir(join(stack.folder, name));
  const shop = await makeRepository(join(stack.folder, name), files);
  await stack.admin.call('register_repository', { name, url: shop.url, ...settings });
  const id = (key: string) => `${name}-${key}`;
  const onMain = async (...commands: string[][]) => {
    await shop.git('switch', '--quiet', 'main');
    for (const command of commands) await shop.git(...command);
    return shop.git('rev-parse', 'HEAD');
  };
  return {
    ...{ ...shop, id, onMain },
    push: async (changes: Files) => onMain(['merge', await shop.commit(changes, 'main')]),
    squash: (commit: string, from = shop.base) =>
      onMain(['cherry-pick', '--no-commit', `${from}..${commit}`], ['commit', '--message', 'Squashed']),
    lookUp: (sha: string) => stack.admin.call('get_commit', { name, sha }),
    create: (key: string, terms = {}, ...after: string[]) =>
      owner.call('create_task', {
        ...{ id: id(key), title: key, acceptance_criteria: ['It works'], assignee: 'builder' },
        ...{ repository: { name, follow: 'main' }, depends_on: after.map(id), ...terms },
      }),
    claim: (key: string, commit: string) =>
      builder.call('claim_done', { task_id: id(key), summary: 'Built it.', commit, wait: 60 }),
    as: (actor: TestActor, ...args: string[]) => cli(args, { url: stack.url, token: actor.token, cwd: shop.url }),
  };
}

const WALL = { 'wall.txt': 'brick\n' };
const ROOF = { 'roof.txt': 'tile\n' };
const ROOFED = { ...check('grep brick wall.txt && grep tile roof.txt'), scope: { allow: ['roof.txt'] } };
const VERIFIED = { status: 'verified', strikes: 0 };

async function withWall(name: string) {
  const house = await given(name, { 'plot.txt': 'empty\n' });
  const wall = await house.commit(WALL);
  await house.create('wall', check('grep brick wall.txt'));
  expect(await house.claim('wall', wall)).toMatchObject(VERIFIED);
  return { ...house, wall };
}

it.for(['base', 'follow'])('judges work with its dependency’s code, stacked on it or not, with %s', async (way) => {
  const house = await withWall(way);
  const terms = { ...ROOFED, ...(way === 'base' && { repository: { name: way, base: house.base } }) };
  const [beside, stacked] = [await house.commit(ROOF), await house.commit(ROOF, house.wall)];
  await house.create('beside', terms, 'wall');
  await house.create('stacked', terms, 'wall');
  expect((await house.as(builder, 'show', house.id('stacked'))).stdout).toContain(house.wall);

  expect(await house.claim('beside', beside)).toMatchObject(VERIFIED);
  const claimed = await house.as(builder, 'claim', house.id('stacked'), '--summary', 'Built it.', '--commit', stacked);
  expect(claimed).toMatchObject({ code: 0, stdout: expect.stringContaining(`with the work of ${way}-wall`) });
  expect([await house.lookUp(beside), await house.lookUp(stacked)]).toMatchObject([
    { verified: false },
    { verified: true },
  ]);
  const queued = { name: way, sha: stacked, base: house.base, tasks: ['beside', 'wall'].map(house.id), wait: 60 };
  expect(await stack.admin.call('check_commit', queued)).toMatchObject({ status: 'verified' });
});

it('takes no demonstration from a dependency, and strikes a claim that adds nothing or undoes it', async () => {
  const house = await withWall('idle');
  await house.create('roof', check('grep brick wall.txt'), 'wall');
  expect(await house.claim('roof', await house.commit(ROOF, house.wall))).toMatchObject({
    disclosures: [{ code: 'change_not_demonstrated' }],
  });
  expect(await house.claim('roof', house.wall)).toMatchObject({ strikes: 1 });
  await house.create('undoing', { ...ROOFED, ...check('grep tile roof.txt') }, 'wall');
  expect(await house.claim('undoing', await house.commit({ ...ROOF, 'wall.txt': null }, house.wall))).toMatchObject({
    strikes: 1,
    claims: [{ result: { findings: [{ path: 'wall.txt' }] } }],
  });
});

it('finds no conflict after a squash, and follows the stacked work onto the branch and off it', async () => {
  const house = await withWall('squash');
  const window = await house.commit({ 'wall.txt': 'brick, with a window\n' }, house.wall);
  await house.push({ 'plot.txt': 'fenced\n' });
  await house.squash(house.wall);
  await house.create('window', check('grep window wall.txt'), 'wall');
  expect(await house.claim('window', window)).toMatchObject(VERIFIED);

  const squash = await house.squash(window, house.wall);
  expect(await house.lookUp(squash)).toMatchObject({ verified: true });
  expect(await event(house.id('window'), 'task.landed')).toMatchObject({ commit: squash });
  const revert = await house.onMain(['revert', '--no-edit', squash]);
  expect(await event(house.id('window'), 'task.reverted')).toEqual({ commit: revert });
});

it('counts no commit in which a dependency has brought unverified code', async () => {
  const house = await given('smuggled', { 'plot.txt': 'empty\n' });
  const base = await house.commit({ 'cellar.txt': 'unchecked\n' });
  const wall = await house.commit(WALL, base);
  await house.create('wall', { ...check('grep brick wall.txt'), repository: { name: 'smuggled', base } });
  await house.claim('wall', wall);
  await house.create('roof', ROOFED, 'wall');
  const roof = await house.commit(ROOF, wall);
  expect(await house.claim('roof', roof)).toMatchObject(VERIFIED);
  expect(await house.lookUp(roof)).toMatchObject({ verified: false, reason: expect.stringContaining(base) });
});

it('blocks at no strike when dependencies conflict, or one has been reverted', async () => {
  const house = await withWall('clash');
  await house.create('fence', check('grep wood wall.txt'));
  await house.claim('fence', await house.commit({ 'wall.txt': 'wood\n' }));
  await house.create('both', ROOFED, 'wall', 'fence');
  const roof = await house.commit(ROOF, house.wall);
  expect(await house.claim('both', roof)).toMatchObject({
    ...{ status: 'blocked', strikes: 0 },
    blocker: expect.stringMatching(/clash-fence conflicts with .*clash-wall.* in wall\.txt/),
  });

  await house.onMain(['merge', house.wall], ['revert', '--no-edit', house.wall]);
  await house.create('roof', ROOFED, 'wall');
  expect(await house.claim('roof', roof)).toMatchObject({
    ...{ status: 'blocked', strikes: 0 },
    blocker: expect.stringMatching(/clash-wall.*reverted/),
  });
});

it('judges work that was stacked on a superseded dependency with the successor’s code', async () => {
  const house = await withWall('pushed');
  await house.create('roof', { ...ROOFED, ...check('grep stone wall.txt && grep tile roof.txt') }, 'wall');
  await house.create('stone', { ...check('grep stone wall.txt'), supersedes: house.id('wall') });
  await house.claim('stone', await house.commit({ 'wall.txt': 'stone\n' }));
  const roof = await house.commit(ROOF, house.wall);
  expect(await house.claim('roof', roof)).toMatchObject(VERIFIED);
  expect(await house.lookUp(roof)).toMatchObject({ verified: false });
});

it.for(['base', 'follow'])('rechecks work with its superseded dependency, with %s', async (way) => {
  const name = `again-${way}`;
  const house = await withWall(name);
  const pinned = way === 'base' && { repository: { name, base: house.base } };
  await house.create('window', { ...check('grep window wall.txt'), ...pinned, recheck: 0.2 }, 'wall');
  const window = await house.commit({ 'wall.txt': 'brick, with a window\n' }, house.wall);
  expect(await house.claim('window', window)).toMatchObject(VERIFIED);
  await house.create('stone', { ...check('grep stone wall.txt'), supersedes: house.id('wall') });
  expect(await house.claim('stone', await house.commit({ 'wall.txt': 'stone\n' }))).toMatchObject(VERIFIED);

  const task_id = house.id('window');
  const { position: after } = await stack.admin.call('list_events', { task_id: house.id('stone') } as never);
  const next = (type: string, after: number) =>
    stack.admin.call('list_events', { task_id, type, after, wait: 30 } as never);
  const { position } = await next('recheck.started', after);
  expect((await next('recheck.finished', position)).events[0]?.data).toMatchObject({ outcome: 'passed' });
  await owner.call('stop_recheck', { task_id, reason: 'It has been seen to pass.' });
});

it('takes a dependency from its bundle, and keeps that for as long as a task builds on it', async () => {
  const house = await given('bundled', { 'plot.txt': 'empty\n' });
  const [clone, file] = [join(stack.folder, 'clone'), join(stack.folder, 'wall.bundle')];
  await house.git('clone', '--quiet', '.', clone);
  await writeFile(join(clone, 'wall.txt'), WALL['wall.txt']);
  await house.git('-C', clone, 'add', '.');
  await house.git('-C', clone, 'commit', '--quiet', '--message', 'Wall');
  await house.git('-C', clone, 'bundle', 'create', '--quiet', file, 'HEAD^..HEAD');
  const [wall, bundle] = [await house.git('-C', clone, 'rev-parse', 'HEAD'), await readFile(file)];
  const sent = { name: 'bundled', digest: hash('sha256', bundle) };
  await owner.call('send_bundle_part', { ...sent, part: 0, content: bundle.toString('base64') });
  await owner.call('finish_bundle', { ...sent, commits: [wall] });
  await house.create('wall', check('grep brick wall.txt'));
  await house.claim('wall', wall);
  await house.create('roof', ROOFED, 'wall');

  const heldAfterClearing = async () => {
    await new Bundles(stack.sql as never).forget('0 seconds');
    return (await owner.call('find_bundled', { name: 'bundled', commits: [wall] })).held;
  };
  expect(await heldAfterClearing()).toEqual([wall]);
  expect(await house.claim('roof', await house.commit(ROOF))).toMatchObject(VERIFIED);
  expect(await heldAfterClearing()).toEqual([]);
});

it('runs a parent’s steps on its children’s work, which need not be all there is to its claim', async () => {
  const house = await given('parent', { 'plot.txt': 'empty\n' });
  await house.create('house', { ...ROOFED, kind: 'any' });
  const commits = [await house.commit(WALL), await house.commit(ROOF)];
  for (const [at, key] of ['wall', 'roof'].entries()) {
    await house.create(key, { ...check(`cat ${key}.txt`), parent: house.id('house') });
    await house.claim(key, commits[at]!);
  }
  expect(await house.claim('house', commits[0]!)).toMatchObject(VERIFIED);
});

/** Each file of tests is a script. */
const SHOP = { 'api.txt': 'total\n', 'check.sh': 'for each in *.test.sh; do sh "$each" || exit 1; done\n' };
const SUITE = { source: ['api.txt'], default_steps: [{ type: 'command', name: 'suite', command: 'sh check.sh' }] };
const feature = (name: string) => ({ [`${name}.txt`]: 'on\n' });
const BROKEN = { 'bill.test.sh': 'grep sum api.txt\n' };
const MENDED = { 'api.txt': 'sum\n' };
const notices = async (repository: string) =>
  (await stack.admin.call('get_inbox', {})).notices.filter((notice) => notice.repository === repository);

it('keeps claims back on a red branch, with one notice, and judges them once it is mended', async () => {
  const shop = await given('red', { ...SHOP, 'a.test.sh': '' }, SUITE);
  const terms = (key: string) => check(`sh check.sh && grep on ${key}.txt`);
  await shop.create('early', { ...terms('early'), recheck: 0.2 });
  const early = await shop.commit(feature('early'));
  await shop.claim('early', early);
  await shop.squash(early);
  await event(shop.id('early'), 'task.landed');
  await shop.push(BROKEN);

  for (const key of ['honest', 'false']) {
    await shop.create(key, terms(key));
    const commit = await shop.commit(feature(key === 'honest' ? key : 'other'));
    expect(await shop.as(builder, 'claim', shop.id(key), '--summary', 'Built it.', '--commit', commit)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('main is red'),
    });
  }
  expect(await notices('red')).toMatchObject([{ kind: 'red_branch', branch: 'main' }]);
  expect((await shop.as(stack.admin, 'inbox')).stdout).toMatch(/Red branch: main of red[^]*suite/);

  await shop.create('mend');
  const mend = await shop.commit(MENDED, 'main');
  expect(await shop.claim('mend', mend)).toMatchObject(VERIFIED);
  await shop.onMain(['merge', mend]);
  await event(shop.id('honest'), 'claim.verified');
  expect(await event(shop.id('false'), 'claim.rejected')).toMatchObject({ strike: true });
  expect(await notices('red')).toEqual([]);
  expect((await owner.call('get_task', { task_id: shop.id('early') })).regression).toBeUndefined();
});

it('closes the notice of a broken set-up although no claim waits any more', async () => {
  const shop = await given('setup', { ...SHOP, 'a.test.sh': '', lock: '' }, { ...SUITE, setup: 'cat lock' });
  await shop.push({ lock: null });
  await shop.create('honest', check('grep on honest.txt'));
  await shop.claim('honest', await shop.commit(feature('honest')));
  const [notice] = await notices('setup');
  expect(notice?.detail).toContain('setup failed');
  await owner.call('cancel_task', { task_id: shop.id('honest') });
  await shop.push({ lock: '' });
  await expect.poll(() => notices('setup'), { timeout: 30_000 }).toEqual([]);
});

it('blames neither the claim nor the branch for dependencies that fail together', async () => {
  const shop = await given('together', { ...SHOP, 'a.test.sh': '' }, SUITE);
  const changes = { bill: { 'bill.test.sh': 'grep total api.txt\n' }, rename: MENDED };
  for (const [key, files] of Object.entries(changes)) {
    await shop.create(key, { accept_disclosures: ['change_not_demonstrated'] });
    expect(await shop.claim(key, await shop.commit(files))).toMatchObject(VERIFIED);
  }
  await shop.create('third', check('sh check.sh && grep on third.txt'), 'bill', 'rename');
  expect(await shop.claim('third', await shop.commit(feature('third')))).toMatchObject({
    ...{ status: 'blocked', strikes: 0 },
    blocker: expect.stringMatching(/together-bill.*together-rename[^]*suite/),
  });
  expect(await notices('together')).toEqual([]);
});
