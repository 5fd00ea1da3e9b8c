import type { Outing } from '../comparison';
import type { TestResult } from '../report';
import type { Run, RunOptions, StepRuns } from '../runs';
import { counterparts } from '../tests/identity';
import { MOST_CHOSEN } from '../tests/retries';
import { costsOf } from './units';

/** Trying the red tests of a slow step again gets this share of one run, where they are the claim's own. */
export const RETRY_SHARE = 0.1;

export const BY_NAME: RunOptions = { byName: true, direct: true, loadAll: undefined, mayMiss: true };

export const byName = (tests: TestResult[]): RunOptions => ({
  ...BY_NAME,
  only: tests.map(({ unit, name }) => ({ unit, name })),
});

/** Whether these tests can be chosen by their names, and their units take long enough in `whole` for that to pay. */
export function isWorthNaming(tests: TestResult[], whole: Run): boolean {
  if (tests.length === 0 || tests.length > MOST_CHOSEN || tests.some(({ unit }) => !unit)) return false;
  const costs = costsOf(whole);
  const ms = [...new Set(tests.map(({ unit }) => unit))].reduce((sum, unit) => sum + (costs.get(unit) ?? 0), 0);
  return ms > RETRY_SHARE * whole.commandMs;
}

/** Whether all these tests of the run `from` have this status in `run`. */
export const allEnd = (status: TestResult['status'], tests: TestResult[], from: Run, run: Run): boolean =>
  tests.every(({ id }) => counterparts(from.report, run.report).get(id)?.status === status);

/**
 * Whether these tests, which fail in `red`, also do so by themselves, and pass by themselves in `green`. Then no other
 * test has a part in the difference. Both runs are those with which the tests are tried again.
 */
export const differByName = (runs: StepRuns, red: Outing, green: Outing, tests: TestResult[]): boolean =>
  isWorthNaming(tests, green.run) &&
  allEnd('passed', tests, red.run, runs.on(green.version, byName(tests))) &&
  allEnd('failed', tests, red.run, runs.on(red.version, { ...byName(tests), attempt: 1 }));
