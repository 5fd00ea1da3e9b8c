import { expect, it } from 'vitest';
import { id, passIf, shop, TESTS } from '../testing/shop';
import { play } from '../testing/world';

const rewritten = (hidden: boolean) =>
  play(shop(({ code, tests }) => ({ tests: { [id('rate')]: passIf(code === tests) } }), { steps: [{ hidden }] }));

it('tells how the old wording of a rewritten test ends', async () => {
  expect((await rewritten(false)).held).toMatchObject([
    { unit: TESTS, name: 'rate', failed_on_base: false, old_outcome: 'failed', still_runs: true },
  ]);
});

it('tells nothing of a hidden step’s tests', async () => {
  expect(await rewritten(true)).toMatchObject({ disclosures: [{ code: 'tests_changed' }], held: [] });
});
