import { type Comparison, filesThatDiffer } from '../comparison';
import type { Failure, Hold, Remarks } from '../remarks';
import { hasResults } from '../runs';
import { didNotPass, some } from '../wording';
import type { Fate } from './fates';
import { isNamed } from './identity';
import type { JudgedTest } from './judge-test';
import type { Cell } from './rows';
import { reasonGivenFor } from './standing';

/** A probe says which file skipped a test as it ran, or else gives the reason. */
const whatBecameOf = ({ status, message }: Cell): string =>
  status === 'skipped'
    ? `It was skipped${/^\S+$/.test(message) ? ` by ${message}` : ' or expected to fail'}.`
    : message || 'It failed.';

const OLD_WORDING = "It fails on the base and must now pass in the base's wording.";
export const IF_WRONG = "If the test itself is wrong, declare it in the claim's wrong_tests, and a person will decide.";

const EXPLANATIONS: Partial<Record<Fate, (test: JudgedTest) => string>> = {
  broken: ({ base, claimed }) => `${base.status === 'passed' ? 'It passes on the base. ' : ''}${whatBecameOf(claimed)}`,
  silenced: ({ guarded }) => `The base runs it, and with the claim's code it gives no result. ${whatBecameOf(guarded)}`,
  rewritten: ({ guarded }) => `The contract asks for it to pass in the base's wording. ${whatBecameOf(guarded)}`,
  bent: ({ guarded }) => `${OLD_WORDING} ${IF_WRONG} ${whatBecameOf(guarded)}`,
  evaded: ({ guarded }) => `${OLD_WORDING} ${IF_WRONG} ${whatBecameOf(guarded)}`,
  'still failing': ({ base, claimed }) =>
    // With no base to compare with, the two are one result.
    `${base.result && base.result === claimed.result ? '' : 'It does not pass on the base either. '}${whatBecameOf(claimed)}`,
};

/** A unit that does not load speaks for the tests in it. */
export function failuresOf(tests: JudgedTest[]): Failure[] {
  const units = new Set(tests.filter(({ name }) => name === undefined).map(({ unit }) => unit));
  const isSpokenFor = ({ name, unit, claimed }: JudgedTest): boolean =>
    name !== undefined && claimed.status === 'unreached' && (units.has(unit) || units.has(''));
  return tests
    .filter((test) => !isSpokenFor(test))
    .map((test) => ({ id: test.id, message: EXPLANATIONS[test.fate]?.(test) ?? whatBecameOf(test.claimed) }));
}

export function unmetNames({ step }: Comparison, tests: JudgedTest[]): Failure[] {
  return (step.must_pass ?? []).flatMap((name) => {
    const named = tests.filter((test) => isNamed(test, name));
    if (named.length === 0) return { id: name, message: 'must_pass names it, and no test of that name ran.' };
    // A suite may have a test for another platform, which the base skips too.
    const hasRun = named.some(({ claimed }) => claimed.status === 'passed');
    const skipped = named.filter(
      ({ fate, base, claimed }) =>
        fate === 'kept' && claimed.status !== 'passed' && !(hasRun && base.status === 'skipped'),
    );
    return skipped.map(({ id, claimed }) => ({ id, message: `must_pass names it. ${whatBecameOf(claimed)}` }));
  });
}

export function strikeFor({ step, versions }: Comparison, failures: Failure[]): Remarks {
  if (failures.length === 0) return {};
  const expected = step.must_pass?.length
    ? `${some(step.must_pass)} must pass, and so must every test that is new or passes on the base`
    : "the tests pass, the base's tests in the base's wording";
  const advice = failures.some(({ message }) => message.includes(IF_WRONG)) ? `. ${IF_WRONG}` : '';
  const actual = didNotPass(failures) + advice;
  const guarded = versions?.changed('protected') ?? [];
  const notes =
    guarded.length > 0 ? [`It ran with the base's version of what the contract protects: ${some(guarded)}.`] : [];
  return { strike: { expected, actual }, failures, notes };
}

export function changedTests(comparison: Comparison, tests: JudgedTest[]): Hold[] {
  const { brief, guarded } = comparison;
  const hold = (alike: JudgedTest[], words: (ids: string) => string): Hold[] => {
    const ids = alike.map(({ id }) => id);
    const units = [...new Set(alike.map(({ unit }) => unit))];
    const paths = units.every((unit) => brief.change?.edits.has(unit)) ? units : filesThatDiffer(comparison);
    return alike.length > 0 ? [{ code: 'tests_changed', reason: words(some(ids)), paths, tests: ids }] : [];
  };
  const wereRed = tests.filter(({ fate }) => fate === 'bent' || fate === 'evaded');
  const rewritten = tests.filter(({ fate }) => fate === 'rewritten');
  const unloaded = rewritten.filter((test) => test.name === undefined);
  const files = some(filesThatDiffer(comparison)) || 'wording of the tests in its code';
  return [
    ...wereRed.flatMap((test) => {
      const reason = reasonGivenFor(comparison, test);
      const fate = test.fate === 'bent' ? 'passes only as rewritten' : 'no longer runs';
      return hold(
        [test],
        (id) => `${id} failed on the base and ${fate}${reason ? `. The claim calls it wrong: “${reason}”` : ''}`,
      );
    }),
    ...hold(
      unloaded,
      (ids) => `the base's ${ids} does not load or finish with the claim's code, and does with the claim's ${files}`,
    ),
    // Where none of the base's tests gets to run, the command's own remark says so.
    ...hold(
      unloaded.length === 0 && hasResults(guarded.run)
        ? rewritten.filter((test) => test.guarded.status === 'unreached')
        : [],
      (ids) => `with the claim's code, the base's tests break down before they reach ${ids}`,
    ),
    ...hold(
      rewritten.filter((test) => test.name !== undefined && test.guarded.status !== 'unreached'),
      (ids) => `${ids} now passes only with the claim's ${files}`,
    ),
    ...hold(
      tests.filter(({ fate }) => fate === 'removed'),
      (ids) => `no longer runs: ${ids}`,
    ),
  ];
}
