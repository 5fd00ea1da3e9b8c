import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFile } from 'node:fs/promises';
import type { Client } from '@countersign/client/client';
import { git } from '@countersign/repo/git/git';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { Repositories } from '../evidence/repositories';
import { type Fate, fateOf } from './fate';

/** A folder takes no login. */
const NEVER_ASKED = {} as Client;
const PRICES = 'price list é.txt';
const IDENTITY = ['-c', 'user.name=builder', '-c', 'user.email=builder@example.test'];

/** A repository whose branch `work` changes one line of the prices and adds a file, in two commits. */
async function given() {
  const url = mkdtempSync(join(tmpdir(), 'countersign-fate-'));
  let repositories = new Repositories(NEVER_ASKED);
  onTestFinished(async () => {
    await repositories.onApplicationShutdown();
    rmSync(url, { recursive: true });
  });
  const run = (...args: string[]) => git([...IDENTITY, ...args], { cwd: url });
  const head = () => run('rev-parse', 'HEAD');
  const save = async () => {
    await run('add', '--all');
    await run('commit', '--quiet', '--allow-empty', '--message', 'Change');
    return head();
  };
  const price = async (line: number, text: string) => {
    const lines = (await run('show', `HEAD:${PRICES}`)).split('\n');
    await writeFile(join(url, PRICES), `${lines.with(line, text).join('\n')}\n`);
    return save();
  };
  await run('init', '--quiet', '--template=', '--initial-branch=main');
  await writeFile(join(url, PRICES), Array.from({ length: 12 }, (_, line) => `item ${line}\n`).join(''));
  const base = await save();
  await run('switch', '--quiet', '--create', 'work');
  await price(1, 'half price');
  await writeFile(join(url, 'sale.txt'), 'On\n');
  const commit = await save();
  const tree = await run('rev-parse', 'HEAD^{tree}');
  await run('switch', '--quiet', 'main');

  let known: Fate = {};
  let followedTo: string | undefined;
  return {
    ...{ run, head, save, price, base },
    ways: {
      merge: () => run('merge', '--no-ff', '--no-edit', 'work').then(head),
      squash: () => run('merge', '--squash', 'work').then(save),
      rebase: () => run('cherry-pick', `${base}..work`).then(head),
    },
    revert: () => run('revert', '--no-commit', `${base}..work`).then(save),
    restart: () => repositories.onApplicationShutdown().then(() => (repositories = new Repositories(NEVER_ASKED))),
    async look(claimed = { commit, base, tree, changed_files: [PRICES, 'sale.txt'] }) {
      const copy = await repositories.fetch(url);
      const work = { id: 't', verified_at: '', ...claimed, ...known };
      const branch = (await copy.branch(copy.stayingOn(known.landed?.branch)))!;
      known = await fateOf(work, branch, (id) => copy.obtain(id), followedTo);
      followedTo = branch.tip.id;
      return { landed: known.landed?.commit, reverted: known.reverted?.commit };
    },
  };
}

it('tells a revert from a move, though another commit has added a file just like the work’s', async () => {
  const shop = await given();
  const landed = await shop.ways.squash();
  await shop.run(
    'update-index',
    '--add',
    '--cacheinfo',
    `100644,${await shop.run('rev-parse', 'HEAD:sale.txt')},like.txt`,
  );
  await shop.run('commit', '--quiet', '--message', 'Alike');
  await shop.run('reset', '--hard');
  const reverted = await shop.revert();
  expect(await shop.look()).toEqual({ landed, reverted });

  const moved = await given();
  const squash = await moved.ways.squash();
  await moved.price(1, 'item 1');
  await moved.run('mv', 'sale.txt', 'offer.txt');
  await moved.save();
  expect(await moved.look()).toEqual({ landed: squash });
});

it('finds the landing and the revert among others’ commits, whenever it looks', { timeout: 120_000 }, async () => {
  const others = fc.nat(2);
  const scene = fc.record({
    way: fc.constantFrom('merge', 'squash', 'rebase' as const),
    gaps: fc.tuple(others, others, others),
    looks: fc.boolean(),
    isReverted: fc.boolean(),
  });
  const property = fc.asyncProperty(scene, async ({ way, gaps, looks, isReverted }) => {
    const shop = await given();
    const expected: Record<string, string> = {};
    const othersWork = async (gap: number) => {
      for (let count = 0; count < gaps[gap]!; count++) await shop.price(8 + count, `other ${gap}`);
      if (looks) expect(await shop.look()).toEqual(expected);
    };
    await othersWork(0);
    expected.landed = await shop.ways[way]();
    await othersWork(1);
    if (isReverted) expected.reverted = await shop.revert();
    await othersWork(2);
    expect(await shop.look()).toEqual(expected);
  });
  await fc.assert(property, { seed: 19, numRuns: 12 });
});

it('takes neither a part of the change nor a merge that discards it for a landing', async () => {
  const shop = await given();
  await shop.run('merge', '--strategy=ours', '--no-edit', 'work');
  expect(await shop.look()).toEqual({});
  await shop.run('cherry-pick', 'work');
  expect(await shop.look()).toEqual({});
  await shop.price(1, 'a third off');
  expect(await shop.look()).toEqual({});
});

it('takes a merge that leaves out one file for a landing', async () => {
  const shop = await given();
  await shop.run('merge', '--no-ff', '--no-commit', 'work');
  await shop.run('rm', '--quiet', '--force', 'sale.txt');
  const landed = await shop.save();
  await shop.price(9, 'other');
  expect(await shop.look()).toEqual({ landed });
});

it('takes a merge that resolved a conflict for a landing', async () => {
  const shop = await given();
  await shop.price(1, 'full price');
  await shop.run('merge', '--no-edit', '--strategy-option=ours', 'work');
  expect(await shop.look()).toEqual({ landed: await shop.head() });
});

it('takes later work on the same lines for no revert', async () => {
  const shop = await given();
  const landed = await shop.ways.squash();
  await shop.price(1, 'a third off');
  await shop.run('rm', '--quiet', 'sale.txt').then(shop.save);
  expect(await shop.look()).toEqual({ landed });
});

it('sees a change land again', async () => {
  const shop = await given();
  await shop.ways.squash();
  const reverted = await shop.revert();
  expect(await shop.look()).toMatchObject({ reverted });
  await shop.run('revert', '--no-edit', reverted);
  expect(await shop.look()).toEqual({ landed: await shop.head() });
});

it('follows a rewritten branch', async () => {
  const shop = await given();
  await shop.ways.squash();
  await shop.look();
  await shop.run('commit', '--quiet', '--amend', '--message', 'Reworded');
  const landed = await shop.head();
  expect(await shop.look()).toEqual({ landed });
  await shop.run('reset', '--quiet', '--hard', shop.base);
  expect(await shop.look()).toEqual({ landed, reverted: shop.base });
});

it('takes a checkout of another branch for neither a revert nor a new landing', async () => {
  const shop = await given();
  const landed = await shop.ways.squash();
  await shop.look();
  await shop.run('switch', '--quiet', '--create', 'older', shop.base);
  expect(await shop.look()).toEqual({ landed });
  await shop.run('switch', '--quiet', 'main');
  const reverted = await shop.revert();
  await shop.run('switch', '--quiet', 'work');
  expect(await shop.look()).toEqual({ landed, reverted });
});

it('sees a revert when the repository has dropped the claimed commit', async () => {
  const shop = await given();
  await shop.price(9, 'other');
  const landed = await shop.ways.squash();
  await shop.look();
  await shop.run('branch', '--delete', '--force', 'work');
  await shop.run('reflog', 'expire', '--expire=now', '--all');
  await shop.run('gc', '--quiet', '--prune=now');
  await shop.restart();
  await shop.run('revert', '--no-edit', landed);
  expect(await shop.look()).toEqual({ landed, reverted: await shop.head() });
});

it('follows the change of a file in a submodule', async () => {
  const shop = await given();
  const pointAt = async (digit: string) => {
    await shop.run('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},vendor/till`);
    await shop.run('commit', '--quiet', '--message', 'Move the till');
    return shop.head();
  };
  const base = await pointAt('1');
  await shop.run('switch', '--quiet', '--create', 'till');
  const commit = await pointAt('2');
  const tree = await shop.run('rev-parse', 'HEAD^{tree}');
  const look = () => shop.look({ commit, base, tree, changed_files: ['vendor/till/src/sum.js'] });
  await shop.run('switch', '--quiet', 'main');
  await shop.run('cherry-pick', 'work');
  await pointAt('3');
  expect(await look()).toEqual({});
  const landed = await pointAt('2');
  expect(await look()).toEqual({ landed });
  await pointAt('4');
  expect(await look()).toEqual({ landed });
  const reverted = await pointAt('1');
  expect(await look()).toEqual({ landed, reverted });
});

it('starts far fewer processes than there are later commits to the same lines', async () => {
  const shop = await given();
  const landed = await shop.ways.squash();
  await shop.run('rm', '--quiet', 'sale.txt').then(shop.save);
  for (let count = 0; count < 40; count++) await shop.price(1, `${count} off`);
  const reverted = await shop.price(1, 'item 1');
  let processes = 0;
  const count = () => void processes++;
  subscribe('child_process', count);
  onTestFinished(() => void unsubscribe('child_process', count));
  expect(await shop.look()).toEqual({ landed, reverted });
  expect(processes).toBeLessThan(50);
});
