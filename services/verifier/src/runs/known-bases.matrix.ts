import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { checkClaim } from '../check-claim';
import { step, type TestContext, testContext } from '../testing/context';
import { dispatchOf } from '../testing/dispatch';

let context: TestContext;
beforeAll(async () => void (context = await testContext()));
afterAll(() => context.close());

async function shop(command: string) {
  const repository = await context.repository({ 'hours.txt': 'open 8' });
  return {
    ...repository,
    hours: (hour: number, parent?: string) => repository.commit({ 'hours.txt': `open ${hour}` }, parent),
    squash: (commit: string) =>
      repository.git('commit-tree', '-p', repository.base, '-m', 'Squashed', `${commit}^{tree}`),
    /** Judges a claim, and answers whether its base's run was known. */
    async claimFindsBase(base: string, commit: string) {
      const recall = vi.spyOn(context.baseRuns, 'recall').mockClear();
      const dispatch = dispatchOf([step(command)], repository.claim(commit, { base }));
      const { outcome } = await checkClaim(dispatch, context, new AbortController().signal);
      expect(outcome).not.toBe('inconclusive');
      return recall.mock.settledResults[0]?.value !== undefined;
    },
  };
}

it.each([
  ['grep -q open hours.txt', true],
  ['grep -q open hours.txt && git log -1', false],
])('after a squash, the run of `%s` is the next base’s: %s', async (command, isKnown) => {
  const { base, hours, squash, claimFindsBase } = await shop(command);
  const claimed = await hours(9);
  await claimFindsBase(base, claimed);
  const squashed = await squash(claimed);
  expect(await claimFindsBase(squashed, await hours(10, squashed))).toBe(isKnown);
  expect(await claimFindsBase(claimed, await hours(10, claimed))).toBe(true);
});

it('takes no run from a rejected claim for other files, nor from one that came by way of another base', async () => {
  const { base, hours, commit, squash, claimFindsBase } = await shop('grep -q open hours.txt');
  const [rejected, stray] = [await commit({ 'hours.txt': 'shut' }), await hours(23)];
  await claimFindsBase(base, rejected);
  const disguised = await hours(9, stray);
  expect(await claimFindsBase(stray, disguised)).toBe(false);
  const honest = await squash(disguised);
  expect(await claimFindsBase(honest, await hours(10, honest))).toBe(false);
});
