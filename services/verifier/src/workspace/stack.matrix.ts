import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Foundation } from '@countersign/contracts/foundation';
import { git } from '@countersign/repo/git/git';
import { MERGER } from '@countersign/repo/git/mirror';
import { Stack } from '@countersign/repo/git/stack';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { makeRepository } from '../testing/repository';

/** `wall` adds a file, and `window` is stacked on it and changes the same line. */
async function given() {
  const url = mkdtempSync(join(tmpdir(), 'countersign-stack-'));
  onTestFinished(() => rmSync(url, { recursive: true }));
  const house = await makeRepository(url, { plot: 'empty\n' });
  const wall = await house.commit({ wall: 'brick\n', gate: 'wood\n' });
  const window = await house.commit({ wall: 'window\n' }, wall);
  const run = (args: string[], input?: string) => git(args, { cwd: url, input, env: MERGER });
  const work = (task_id: string, commit: string, more = {}): Foundation => ({
    ...{ task_id, commit, base: house.base, replaces: [], needed: true, ...more },
  });
  return {
    ...{ ...house, wall, window, work },
    stackOn: (start: string) => new Stack({ git: run, obtain: async () => true }, start, 'main'),
    foundations: (landed?: string) => [work('wall', wall, { landed }), work('window', window, { forks: [wall] })],
    /** What the base has in `wall`, and the paths that the claim is charged for. */
    async judge(start: string, foundations: Foundation[], claimed: string) {
      const stack = await this.stackOn(start).build(foundations, claimed);
      const joined = await stack.join(claimed);
      const own = 'merged' in joined ? await run(['diff-tree', '-r', '--name-only', stack.top, joined.merged]) : joined;
      return { wall: await run(['show', `${stack.top}:wall`]), own };
    },
  };
}

it('charges a claim for its own files alone, however it is stacked and the lowest work has landed', async () => {
  const house = await given();
  const tip = await house.commit({ plot: 'fenced\n' });
  const squash = await house.commit({ wall: 'brick\n', gate: 'wood\n' }, tip);
  await house.git('switch', '--quiet', '--detach', tip);
  await house.git('merge', '--no-edit', house.wall);
  const merge = await house.git('rev-parse', 'HEAD');
  const starts = [house.base, tip, squash, merge, await house.commit({ gate: 'iron\n' }, squash)];
  const claims: string[] = [];
  for (const parent of [house.base, house.wall, house.window])
    claims.push(await house.commit({ roof: 'tile\n' }, parent));

  const scene = fc.tuple(fc.nat(starts.length - 1), fc.constantFrom(...claims), fc.boolean());
  const property = fc.asyncProperty(scene, async ([at, claimed, isRecorded]) => {
    const landed = isRecorded ? [undefined, undefined, squash, merge, squash][at] : undefined;
    expect(await house.judge(starts[at]!, house.foundations(landed), claimed)).toEqual({ wall: 'window', own: 'roof' });
  });
  await fc.assert(property, { seed: 19, numRuns: 25 });
});

it('sees through the copies that a rebase leaves beneath a claim', async () => {
  const house = await given();
  const tip = await house.commit({ plot: 'fenced\n' });
  const copy = await house.commit({ wall: 'window\n' }, await house.commit({ wall: 'brick\n', gate: 'wood\n' }, tip));
  const claimed = await house.commit({ wall: 'curtains\n' }, copy);
  expect(await house.judge(tip, house.foundations(), claimed)).toEqual({ wall: 'window', own: 'wall' });
});

it('leaves out what a successor has dropped, and keeps what one has added to', async () => {
  const house = await given();
  const claimed = await house.commit({ roof: 'tile\n' }, house.wall);
  for (const commit of [await house.commit({ wall: 'window\n' }), house.window]) {
    const successor = house.work('successor', commit, { replaces: [house.wall] });
    expect(await house.judge(house.base, [successor], claimed)).toEqual({ wall: 'window', own: 'roof' });
  }
});

it('makes the files of a verdict again from its record alone', async () => {
  const house = await given();
  const squash = await house.commit({ wall: 'brick\n', gate: 'wood\n' }, await house.commit({ plot: 'fenced\n' }));
  const successor = house.work('successor', await house.commit({ wall: 'brick\n' }), { replaces: [house.wall] });
  const claimed = await house.commit({ wall: 'curtains\n' }, house.window);
  const treeOf = (commit: string) => house.git('rev-parse', `${commit}^{tree}`);
  for (const [start, foundations] of [
    [squash, house.foundations(squash)],
    [house.base, house.foundations().with(0, successor)],
  ] as const) {
    const stack = await house.stackOn(start).build(foundations, claimed);
    const { merged, forks } = (await stack.join(claimed)) as { merged: string; forks: string[] };
    const stacked = (await stack.summary(forks, claimed))!;
    expect(await treeOf(await house.stackOn(start).replay(stacked, claimed))).toBe(await treeOf(merged));
    await expect(house.stackOn(start).replay({ ...stacked, tree: 'other' }, claimed)).rejects.toThrow('made again');
  }
});

it('names the branch when a dependency conflicts with it', async () => {
  const house = await given();
  const judged = house.judge(await house.commit({ wall: 'hedge\n' }), house.foundations(), house.window);
  await expect(judged).rejects.toThrow('The work of wall conflicts with main in wall.');
});
