import { type Comparison, failOnlyUnderProbes } from '../comparison';
import { type Remarks, together } from '../remarks';
import { excuseDoubt } from './doubt';
import { changedTests, failuresOf, strikeFor, unmetNames } from './explain';
import type { Consequence } from './fates';
import { flakiness, isKnownToWaver } from './flakiness';
import { type JudgedTest, judgeTest } from './judge-test';
import { sharedCause } from './missing-thing';
import { isRed, rowsOf } from './rows';
import { settle } from './settle';

/** Holds the results of a claim against those of its base, test by test. */
export function judgeTests(comparison: Comparison, earlier: JudgedTest[]): { tests: JudgedTest[]; remarks: Remarks } {
  const rows = rowsOf(comparison);
  const first = rows.map((row) => judgeTest(comparison, row));
  const cause = sharedCause(comparison, first);
  const isExcused = (test: JudgedTest): boolean => test.fate === 'added failing' && cause.ids.has(test.id);
  // No retry can save a claim whose own new test fails.
  const isLost = first.some((test) => test.fate === 'added failing' && !isExcused(test));
  const tests = isLost ? first : settle(comparison, rows).map((row) => judgeTest(comparison, row));
  const isOurs = !isLost && tests.some(isUnexplained) && failOnlyUnderProbes(comparison);

  const wasFlaky = new Map(earlier.map(({ id, flaky }) => [id, flaky]));
  for (const test of tests) {
    test.flaky ??= wasFlaky.get(test.id);
    if (isOurs && test.fate === 'still failing') test.consequence = 'listed';
    if (isExcused(test)) test.consequence = 'none';
  }
  const wavering = tests.filter(
    (test) => isRed(test.claimed) && test.consequence !== 'listed' && isKnownToWaver(comparison, test),
  );
  for (const test of wavering) test.consequence = 'none';
  const doubted = excuseDoubt(comparison, tests);

  const having = (consequence: Consequence): JudgedTest[] => tests.filter((test) => test.consequence === consequence);
  const remarks = together([
    strikeFor(comparison, [...failuresOf(having('strike')), ...unmetNames(comparison, tests)]),
    { inconclusive: cause.reason, holds: [...doubted, ...changedTests(comparison, having('tests_changed'))] },
    { oldFailures: failuresOf(having('old failure')), tolerated: failuresOf(having('listed')) },
    flakiness(comparison, tests, wavering),
    { notes: isOurs ? ["The tests that fail do so only under Countersign's probes, on the base too."] : [] },
  ]);
  return { tests, remarks };
}

const isUnexplained = ({ fate, consequence }: JudgedTest): boolean =>
  fate === 'still failing' && consequence !== 'listed';
