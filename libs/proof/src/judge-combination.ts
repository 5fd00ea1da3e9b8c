import type { Combination } from '@countersign/contracts/run';
import type { JudgedStep } from './judge-step';
import { type Failure, type Hold, idOfCommand } from './remarks';
import { hasTests } from './runs';
import { ownHolds, testsAmong } from './step-result';
import { some } from './wording';

/** The tests that a step's change turned from red to green. Nothing names those of a hidden step. */
export const mendedBy = ({ comparison, tests }: JudgedStep): string[] =>
  comparison.step.hidden ? [] : tests.flatMap(({ id, fate, flaky }) => (fate === 'mended' && !flaky ? id : []));

/** What fails on the base too is no fault of the combination's, unless one of its tasks had made it pass. */
function brokenAgain({ comparison: { step }, remarks }: JudgedStep, { mended }: Combination): Failure[] {
  const wasMended = ({ id }: Failure): boolean => mended.some((each) => each === id || each.startsWith(`${id}::`));
  const unknown = step.hidden && mended.includes(idOfCommand(step)) ? remarks.oldFailures : [];
  return [...remarks.oldFailures, ...remarks.tolerated].filter((each) => wasMended(each) || unknown.includes(each));
}

/** A hold's paths may take in other tasks' files, so one that was accepted is enough where no tests are named. */
function isAccepted({ code, tests = [], paths = [] }: Hold, isHidden: boolean, { accepted }: Combination): boolean {
  const alike = accepted.filter((each) => each.code === code);
  if (tests.length > 0 && tests.every((test) => alike.some((each) => each.tests?.includes(test)))) return true;
  return alike
    .filter((each) => tests.length === 0 || isHidden || !each.tests)
    .some((each) => !each.paths || paths.length === 0 || paths.some((path) => each.paths?.includes(path)));
}

/** Where the step as a whole fails on the base, it cannot show that the combination breaks nothing. */
function isOfBase(judged: JudgedStep, { code, tests = [] }: Hold): boolean {
  const { oldFailures, flakyOnBase } = judged.remarks;
  if (code === 'flaky') return tests.length > 0 && tests.every((test) => flakyOnBase.includes(test));
  const areTests = testsAmong(judged, oldFailures).length === oldFailures.length;
  return code === 'old_failures' && areTests && hasTests(judged.comparison.claimed.run);
}

/** The same step, struck if it is a combination's and shows something that none of its tasks did. Nobody could approve that. */
export function inCombination(judged: JudgedStep): JudgedStep {
  const { remarks, comparison } = judged;
  const { combination } = comparison.brief.dispatch;
  if (!combination || remarks.strike) return judged;
  const struck = (expected: string, actual: string, failures: Failure[] = []): JudgedStep => ({
    ...judged,
    remarks: { ...remarks, strike: { expected, actual }, failures },
  });
  const failures = brokenAgain(judged, combination);
  if (failures.length > 0) {
    const ids = some(failures.map(({ id }) => id));
    return struck('what each task made pass still passes', `Together they leave ${ids} failing.`, failures);
  }
  const fresh = ownHolds(judged).filter(
    (hold) => !isOfBase(judged, hold) && !isAccepted(hold, comparison.step.hidden === true, combination),
  );
  const actual = fresh.map(({ code, reason }) => `${code}: ${reason}.`).join(' ');
  return fresh.length > 0 ? struck('nothing to disclose that was not accepted for one of the tasks', actual) : judged;
}
