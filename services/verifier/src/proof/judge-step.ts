import type { StepResult } from '@countersign/contracts/run';
import type { Step } from '@countersign/contracts/step';
import { type TestReport, testsWith, toReport } from '@countersign/proof/report';
import { compareTests } from './compare-tests';
import { type Shortfall, type StepRun, succeeded } from './step-run';
import { canaryNote, subversion } from './subversion';
import { counted, some } from './wording';

export interface Runs {
  /** The base as it is. Absent for a command step, and where the base cannot be set up. */
  base?: StepRun;
  /** The claim's code under the base's tests and harness. */
  guarded: StepRun;
  /** The claim as it is, when that differs. */
  claimed?: StepRun;
}

interface Edits {
  touched: ReadonlySet<string>;
  onlyAddsTests: boolean;
}

export interface Judgement {
  /** The run that the result's log and counts come from. */
  run: StepRun;
  shortfall?: Shortfall;
  failures: NonNullable<StepResult['tests']>['failures'];
  notes: string[];
  /** Reasons for `tests_changed`. */
  testsChanged: string[];
  /** One of the base's own tests went from red to green. */
  turnedGreen: boolean;
}

const COVERAGE_SHORT = /coverage.{0,80}(?:threshold|not met|not reached|less than)/i;
export const ONLY_AS_CLAIMED = "passes only with the claim's version of the tests, the harness or a script";
const NO_REPORT = 'No per-test report could be had, so the exit code decided. Name a JUnit file in `report` for more.';

const verdict = (run: StepRun, rest: Partial<Judgement> = {}): Judgement => ({
  run,
  failures: [],
  notes: [],
  testsChanged: [],
  turnedGreen: false,
  ...rest,
});

const hasFailures = ({ report }: StepRun): boolean =>
  Boolean(report?.broken.size || testsWith(report, 'failed').length);
const hasResults = (run: StepRun | undefined): boolean => Boolean(run?.report?.tests.size || run?.report?.broken.size);

/** What is wrong with a run's command, beyond what its failing tests account for. */
const commandShortfall = (run: StepRun): Shortfall | undefined =>
  run.fault ?? (hasFailures(run) ? undefined : run.exit);

/** Decides a step from its runs. */
export function judgeStep(step: Step, runs: Runs, edits?: Edits): Judgement {
  const { base, guarded, claimed } = runs;
  // A test that hangs on the base is an old failure, though it has no result to be compared by.
  if (base?.cutOff && guarded.cutOff) return verdict(guarded, { shortfall: guarded.fault });
  if (claimed?.report && !hasResults(guarded) && !succeeded(guarded) && !touchesOldFailure(base, edits)) {
    // Under the base's harness no test was reached: it has none, or a check that comes first does not pass.
    const judgement = judgeStep(step, { base, guarded: claimed });
    if (!edits?.onlyAddsTests || hasResults(base)) judgement.testsChanged.push(ONLY_AS_CLAIMED);
    return judgement;
  }
  if (guarded.report) return judgeByTests(step, runs, guarded.report, edits);
  if (!hasResults(base) || !succeeded(guarded)) return judgeByExitCode(step, runs, hasResults(base));
  const actual = 'The command succeeded, and no runner reported a test. Something in the claim replaces or ends it.';
  return verdict(guarded, { shortfall: { expected: 'the tests that run on the base run on the claim', actual } });
}

/** Decides a step that has no base, where any test outside `must_pass` may be an old failure. */
export function judgeAlone(step: Step, run: StepRun): Judgement {
  if (step.must_pass?.length) return judgeStep(step, { base: run, guarded: run });
  // Whether a canary can work in this suite is not known without a base, so the run vouches for its own.
  return judgeStep(step, { base: { ...run, report: run.report && toReport([]) }, guarded: run });
}

/** A base that fails before any runner reports has no test that passes. */
const baseReport = (base: StepRun): TestReport | undefined =>
  base.report ?? (base.exit && base.summary ? toReport([{ kind: 'broken', unit: '' }]) : undefined);

function touchesOldFailure(base: StepRun | undefined, edits: Edits | undefined): boolean {
  const units = [...testsWith(base?.report, 'failed').map(({ unit }) => unit), ...(base?.report?.broken.keys() ?? [])];
  return units.some((unit) => edits?.touched.has(unit));
}

function judgeByExitCode(step: Step, { base, guarded, claimed }: Runs, owesResults: boolean): Judgement {
  const run = owesResults ? guarded : (claimed ?? guarded);
  const shortfall = run.fault ?? run.exit ?? subversion(guarded, base);
  if (shortfall) return verdict(run, { shortfall });
  if (step.must_pass?.length || step.report) {
    const expected = step.report ? `a JUnit report with tests in ${step.report}` : 'a per-test report, for must_pass';
    return verdict(run, { shortfall: { expected, actual: 'The command left none.' } });
  }
  return verdict(run, {
    notes: step.type === 'test' ? [NO_REPORT] : [],
    testsChanged: succeeded(guarded) ? [] : [ONLY_AS_CLAIMED],
    turnedGreen: base !== undefined && !succeeded(base) && succeeded(guarded),
  });
}

function judgeByTests(step: Step, { base, guarded, claimed }: Runs, report: TestReport, edits?: Edits): Judgement {
  const last = claimed ?? guarded;
  const { failures, rewritten, removed, tolerated, turnedGreen } = compareTests({
    base: base && baseReport(base),
    guarded: report,
    claimed: claimed && (claimed.report ?? toReport([])),
    touched: edits?.touched,
    mustPass: step.must_pass,
    fixed: Object.keys(step.files ?? {}),
  });
  const listed = [...failures].map(([id, message]) => ({ id, message }));
  const failed = (run: StepRun, shortfall: Shortfall): Judgement => verdict(run, { shortfall, failures: listed });

  if (last.fault) return failed(last, last.fault);
  for (const run of claimed ? [guarded, claimed] : [guarded]) {
    // A run that was cut off has not been subverted, and what it left undone is compared like any other absence.
    const sign = run.fault ? undefined : subversion(run, base);
    if (sign) return failed(run, sign);
  }
  if (listed[0]) {
    const expected = step.must_pass?.length
      ? `${some(step.must_pass)} must pass, and so must every test that is new or passes on the base`
      : "every test passes, the base's tests in the base's wording";
    const actual = `${counted(listed.length, 'test')} did not pass: ${some([...failures.keys()])}`;
    return failed(claimed?.report?.tests.get(listed[0].id)?.status === 'failed' ? last : guarded, { expected, actual });
  }
  if (last.report && testsWith(last.report, 'passed').length === 0) {
    const skipped = testsWith(last.report, 'skipped').length;
    return failed(last, {
      expected: 'at least one test passes',
      actual: skipped ? 'Every test was skipped.' : 'No test ran.',
    });
  }
  const shortfall = commandShortfall(last);
  if (shortfall) return failed(last, shortfall);

  // The base's tests alone cannot be expected to cover the claim's new code.
  const onlyAsClaimed = commandShortfall(guarded) && (guarded.fault || !COVERAGE_SHORT.test(guarded.log));
  const old = [...new Set(tolerated)];
  return verdict(last, {
    notes: [old.length > 0 && `Failing on the base too, and tolerated: ${some(old)}.`, canaryNote(report)].filter(
      (note) => typeof note === 'string',
    ),
    testsChanged: [
      rewritten.length > 0 && `passes only as the claim has them: ${some(rewritten)}`,
      removed.length > 0 && `no longer runs: ${some(removed)}`,
      onlyAsClaimed && ONLY_AS_CLAIMED,
    ].filter((reason) => typeof reason === 'string'),
    turnedGreen: turnedGreen || Boolean(base && wasRedBeyondTests(base) && succeeded(guarded)),
  });
}

/** A linter or a build in the command failed. Having no test at all is not a red that the claim turned green. */
const wasRedBeyondTests = (base: StepRun): boolean =>
  commandShortfall(base) !== undefined && (!base.report || hasResults(base));
