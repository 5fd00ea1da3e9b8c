import type { StepResult } from '@countersign/contracts/run';
import type { JudgedStep } from './judge-step';
import { type Failure, type Hold, idOfCommand } from './remarks';
import { testsWith } from './report';
import { hasResults, hasTests, type Run } from './runs';
import { counted, some } from './wording';

const LISTED_FAILURES = 20;

/** The failures that are tests, and not the command's own. */
export const testsAmong = ({ comparison }: JudgedStep, failures: Failure[]): Failure[] =>
  failures.filter(({ id }) => id !== idOfCommand(comparison.step));

/** What fails on the base too, in a few words. */
function describeOld(step: JudgedStep): string {
  const { oldFailures } = step.remarks;
  const ids = testsAmong(step, oldFailures).map(({ id }) => id);
  if (ids.length === 0) return `the command fails, and does on the base too. ${oldFailures[0]?.message}`;
  if (!hasTests(step.comparison.claimed.run))
    return `no test runs, since ${some(ids)} does not build or load, here or on the base`;
  return `${counted(ids.length, 'test')} did not pass, here or on the base: ${some(ids)}`;
}

/** Whether something still fails that a fix could have been asked for. A repository's red lint step is no such thing. */
export const leftUnfixed = (step: JudgedStep): boolean =>
  (step.comparison.step.of_repository ? testsAmong(step, step.remarks.oldFailures) : step.remarks.oldFailures).length >
  0;

/** The same step, struck for the old failures that a fix has left. */
export function struckForOldFailures(step: JudgedStep): JudgedStep {
  const { remarks } = step;
  if (!leftUnfixed(step)) return step;
  const strike = {
    expected: 'something that fails on the base now passes',
    actual: `${describeOld(step)}. Nothing else goes from red to green, so the claim fixed nothing. Fix that, or add a test that shows what the change does`,
  };
  return {
    ...step,
    remarks: { ...remarks, strike, failures: remarks.oldFailures, oldFailures: [] },
  };
}

export function ownHolds(step: JudgedStep): Hold[] {
  const { holds, oldFailures } = step.remarks;
  const tests = oldFailures.map(({ id }) => id);
  return oldFailures.length > 0 ? [...holds, { code: 'old_failures', reason: describeOld(step), tests }] : holds;
}

/** Only its own result may say anything of a hidden step. */
export function holdsOf(step: JudgedStep): Hold[] {
  const { name, hidden } = step.comparison.step;
  return ownHolds(step).map((hold) =>
    hidden
      ? { code: hold.code, reason: `Step ${name}: see its result.` }
      : { ...hold, reason: `Step ${name}: ${hold.reason}.` },
  );
}

/** The run whose log shows what there is to mend. */
function runToShow({ comparison: { guarded, claimed }, remarks }: JudgedStep): Run {
  const failsAsClaimed =
    claimed.run.failure !== undefined &&
    remarks.failures.every(({ id }) => claimed.run.report.tests.get(id)?.status !== 'passed');
  return !remarks.strike || failsAsClaimed ? claimed.run : guarded.run;
}

/** A run's tests in numbers, with the first of those that count as failed. */
export const countTests = ({ report }: Run, failures: Failure[]): NonNullable<StepResult['tests']> => ({
  passed: testsWith(report, 'passed').length,
  failed: failures.length,
  skipped: testsWith(report, 'skipped').length,
  failures: failures.slice(0, LISTED_FAILURES),
});

export function toResult(step: JudgedStep): StepResult {
  const { comparison, remarks } = step;
  const { name, hidden } = comparison.step;
  const run = runToShow(step);
  const tolerated = remarks.tolerated.map(({ id }) => id);
  const failures = testsAmong(step, remarks.strike ? remarks.failures : [...remarks.oldFailures, ...remarks.tolerated]);
  const tests = countTests(run, failures);
  const success = hasResults(run)
    ? { expected: 'the tests pass', actual: `${counted(tests.passed, 'test')} passed` }
    : run.summary;
  const notes = [
    ...run.notes,
    ...(run.carried ? [run.carried] : []),
    ...remarks.notes,
    ...(tolerated.length > 0 ? [`Failing on the base too, and tolerated: ${some(tolerated)}.`] : []),
    ...(hidden ? ownHolds(step).map(({ reason }) => reason) : []),
  ];
  return {
    name,
    status: remarks.strike ? 'failed' : 'passed',
    ...(remarks.strike ?? success),
    ...((hasResults(run) || failures.length > 0) && { tests }),
    ...(notes.length > 0 && { notes }),
    ...(run.log && { log: run.log }),
    duration_ms: Math.round(run.ms),
  };
}
