import type { Combination } from '@countersign/contracts/run';
import { expect, it } from 'vitest';
import { id, passIf, shop, type Sides, TESTS } from './testing/shop';
import { type Behaviour, outcomeOf, play, type World } from './testing/world';

const combined = (behave: (sides: Sides) => Behaviour, terms: Partial<Combination> = {}, rest: Partial<World> = {}) =>
  play(
    shop(behave, {
      ...rest,
      dispatch: { combination: { members: [], needs: [], accepted: [], mended: [], ...terms } },
    }),
  );
const rate = (passes: (sides: Sides) => boolean) => (sides: Sides) =>
  ({ tests: { [id('steady')]: 'passed', [id('rate')]: passIf(passes(sides)) } }) as Behaviour;

it('asks for no demonstration, and makes no mutant', async () => {
  const result = await combined(rate(() => true));
  expect([outcomeOf(result), result.requests.some(({ patch }) => patch)]).toEqual(['verified', false]);
});

it('fails for a test that it breaks', async () => {
  expect(outcomeOf(await combined(rate(({ code }) => !code)))).toBe('rejected');
});

it('passes with a test that fails on the base too, and says so', async () => {
  expect(await combined(rate(() => false))).toMatchObject({
    outcome: 'passed',
    disclosures: [{ code: 'old_failures', tests: [id('rate')] }],
  });
});

it.for([[], [id('rate')]])('fails for one that a member had mended, with the known failures %j', async (known) => {
  const { mended } = await play(shop(rate(({ code }) => code)));
  const result = await combined(
    rate(() => false),
    { mended },
    { repository: { known_failures: known } },
  );
  expect(result).toMatchObject({ outcome: 'failed', steps: [{ tests: { failures: [{ id: id('rate') }] } }] });
});

it.for([
  ['nothing', [], 'rejected'],
  ['that test', [{ code: 'tests_changed', tests: [id('rate')], paths: [TESTS] }], 'tests_changed'],
  ['another test of its file', [{ code: 'tests_changed', tests: [id('steady')], paths: [TESTS] }], 'rejected'],
  ['too many tests to name', [{ code: 'tests_changed', paths: [TESTS] }], 'tests_changed'],
  ['another file', [{ code: 'tests_changed', paths: ['test/other.test.js'] }], 'rejected'],
  ['another disclosure', [{ code: 'flaky' }], 'rejected'],
] as [string, Combination['accepted'], string][])(
  'judges a test that passes only as rewritten, when %s was accepted',
  async ([, accepted, outcome]) => {
    expect(
      outcomeOf(
        await combined(
          rate(({ code, tests }) => code === tests),
          { accepted },
        ),
      ),
    ).toBe(outcome);
  },
);

it('fails for a whole step that fails on the base too, unless that is known or was accepted', async () => {
  const lint: Partial<World> = { steps: [{ type: 'command', name: 'lint', of_repository: true }] };
  const fails = (): Behaviour => ({ failure: 'exit' });
  const results = [
    await combined(fails, {}, lint),
    await combined(fails, { accepted: [{ code: 'old_failures', tests: ['step lint'] }] }, lint),
    await combined(fails, {}, { ...lint, repository: { known_failures: ['step lint'] } }),
  ];
  expect(results.map(outcomeOf)).toEqual(['rejected', 'old_failures', 'verified']);
});
