import { describe, expect, it } from 'vitest';
import type { TestStatus } from '../report';
import { id, shop, shown } from '../testing/shop';
import { outcomeOf, play, type World } from '../testing/world';

const STATUS: Record<string, TestStatus | undefined> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  none: undefined,
};

/** A fix that its own new test shows, beside one more test that ends so on the base, under the base's tests, and as claimed. */
function withTest(endings: string, rest: Partial<World> = {}) {
  const [base, guarded, claimed] = endings.split(' ').map((word) => STATUS[word]);
  const status = (code: boolean, tests: boolean) => (code ? (tests ? claimed : guarded) : base);
  return play(shop((sides) => ({ tests: { ...shown(sides), [id('other')]: status(sides.code, sides.tests) } }), rest));
}

const [V, R, T, O] = ['verified', 'rejected', 'tests_changed', 'old_failures'];

describe("a test's fate, by how it ends on the base and under the base's tests", () => {
  // prettier-ignore
  const table = [
    //            as claimed it
    //            passes  fails  is missing
    ['pass pass', V,      R,     T],
    ['pass fail', T,      R,     T],
    ['pass skip', T,      R,     R],
    ['pass none', T,      R,     T],
    ['fail pass', V,      R,     T],
    ['fail fail', R,      O,     R],
    ['fail skip', R,      O,     R],
    ['fail none', R,      O,     R],
    ['skip pass', V,      R,     V],
    ['skip fail', T,      R,     T],
    ['skip skip', V,      R,     V],
    ['skip none', V,      R,     V],
    ['none pass', V,      R,     V],
    ['none fail', T,      R,     T],
    ['none skip', V,      R,     V],
    ['none none', V,      R,     V],
  ];
  const cells = table.flatMap(([first, ...outcomes]) =>
    ['pass', 'fail', 'none'].map((last, at) => [`${first} ${last}`, outcomes[at]]),
  );

  it.each(cells)('%s: %s', async (endings, outcome) => {
    expect(outcomeOf(await withTest(endings!))).toBe(outcome);
  });
});

describe("a fate's consequence, by what is said of the test", () => {
  const standings: [string, Partial<World>][] = [
    ['declared wrong', { dispatch: { wrong_tests: [{ test: 'other', reason: 'Rates went up.' }] } }],
    ['in must_pass', { steps: [{ must_pass: ['other'] }] }],
    ['a known failure', { repository: { known_failures: ['other'] } }],
    ['left out of must_pass', { steps: [{ must_pass: ['steady'] }] }],
  ];
  // prettier-ignore
  const table = [
    ['pass pass pass', V, V, V, V],
    ['fail pass pass', V, V, V, V],
    ['none none pass', V, V, V, V],
    ['pass fail fail', R, R, R, R],
    ['none none fail', R, R, R, R],
    ['pass skip skip', R, R, R, R],
    ['pass fail pass', T, R, T, T],
    ['pass pass none', T, T, T, T],
    ['fail fail pass', T, R, T, T],
    ['fail fail none', T, R, T, T],
    ['fail fail fail', O, R, V, V],
  ];
  const cells = table.flatMap(([endings, ...outcomes]) =>
    standings.map(([standing, world], at) => [endings!, standing, outcomes[at], world] as const),
  );

  it.each(cells)('%s, %s: %s', async (endings, _standing, outcome, world) => {
    expect(outcomeOf(await withTest(endings, world))).toBe(outcome);
  });

  it('tells a struck maker how to declare a wrong test, and shows the approver the reason', async () => {
    expect((await withTest('fail fail pass')).steps[0]?.actual).toContain('wrong_tests');
    const [held] = (await withTest('fail fail pass', standings[0]![1])).disclosures;
    expect(held).toMatchObject({ detail: expect.stringContaining('Rates went up.'), tests: [id('other')] });
  });

  it.each([
    ['its file', ['test/rates.test.js'], false, [], R],
    ['its folder', ['test'], false, [], R],
    ['its file, though it is known', ['test/rates.test.js'], false, ['other'], R],
    ['its folder, where it is known', ['test'], false, ['other'], V],
    ["its folder, in the repository's own step", ['test'], true, [], O],
  ])('an old failure, when a test path names %s', async (_title, paths, of_repository, known_failures, outcome) => {
    const world = { steps: [{ paths, of_repository }], repository: { known_failures } };
    expect(outcomeOf(await withTest('fail fail fail', world))).toBe(outcome);
  });

  it('lists a known failure with the result', async () => {
    const { steps } = await withTest('fail fail fail', { repository: { known_failures: ['other'] } });
    expect(steps[0]).toMatchObject({
      status: 'passed',
      tests: { passed: 2, failed: 1, failures: [{ id: id('other') }] },
    });
  });
});
