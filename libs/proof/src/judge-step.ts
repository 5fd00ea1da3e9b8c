import { parsedExpectationsOf } from '@countersign/contracts/step';
import type { Brief } from './brief';
import { compare, type Comparison } from './comparison';
import { judgeCommand } from './judge-command';
import { type Remarks, together } from './remarks';
import { testsWith } from './report';
import { brokeDown, hasFailures, hasResults, type Run, type StepRuns, Unable } from './runs';
import { canaryNotes, subversion } from './subversion';
import { withoutFlakes } from './tests/flakiness';
import type { JudgedTest } from './tests/judge-test';
import { judgeTests } from './tests/judge-tests';
import { didNotPass } from './wording';

export interface JudgedStep {
  comparison: Comparison;
  tests: JudgedTest[];
  remarks: ReturnType<typeof together>;
}

/** Judges one step by itself. Whether its old failures are a strike depends on what all of them show. */
export function judgeStep(brief: Brief, runs: StepRuns): JudgedStep {
  const first = judgeRuns(compare(brief, runs), []);
  const steadier = withoutFlakes(first.comparison, first.tests);
  return steadier ? judgeRuns(steadier, first.tests) : first;
}

/** `earlier` are the tests as they were judged from other runs of the same versions. */
function judgeRuns(comparison: Comparison, earlier: JudgedTest[]): JudgedStep {
  const { versions, base, guarded, claimed } = comparison;
  // In the claim's own run, the tests are its own to rewrite.
  const { strike } = subversion(comparison, { ...claimed.run, rewritten: [] });
  const subverted = together([subversion(comparison, guarded.run), { strike }]);
  if (subverted.strike) return { comparison, tests: [], remarks: subverted };

  // A claim that fails before any runner starts, or never ends, has one thing to mend, and no test is to blame.
  const isByTests = !brokeDown(claimed.run) && [base, guarded, claimed].some(({ run }) => hasResults(run));
  const { tests, remarks: ofTests } = isByTests
    ? judgeTests(comparison, earlier)
    : { tests: [], remarks: {} as Remarks };
  const found = ofTests.strike ? [ofTests] : [ofTests, judgeCommand(comparison), judgeLackOfTests(comparison, ofTests)];
  const remarks = together([...found, subverted, judgeFoundReport(comparison), { notes: canaryNotes(guarded.run) }]);
  if (remarks.inconclusive && !remarks.strike) throw new Unable(comparison.step, 'inconclusive', remarks.inconclusive);
  return { comparison, tests, remarks: versions ? remarks : withoutBase(remarks, claimed.run) };
}

/** With no base, nothing shows that a failure is an old one. */
function withoutBase(remarks: JudgedStep['remarks'], run: Run): JudgedStep['remarks'] {
  const failures = remarks.oldFailures;
  if (remarks.strike || failures.length === 0) return remarks;
  const strike = hasFailures(run) ? { expected: 'the tests pass', actual: didNotPass(failures) } : run.summary;
  return { ...remarks, oldFailures: [], failures, strike };
}

/** Anything in a run can write a file. That the base's run gives results too is the sign that a runner did. */
function judgeFoundReport({ base, claimed }: Comparison): Remarks {
  const { found } = claimed.run.report;
  if (!found || hasResults(base.run)) return {};
  const reason = `its only results are in ${found}, and the base's run leaves no report, so the claim's own code may have written it. If a runner did, name it in \`report\``;
  return { holds: [{ code: 'exit_code_only', reason }] };
}

/** A test step is there to run tests. */
function judgeLackOfTests({ step, base, claimed: { run } }: Comparison, ofTests: Remarks): Remarks {
  // A step that expects its tests to fail asks for nothing but an exit code.
  const expectsFailure = parsedExpectationsOf(step).some((each) => each.kind === 'status_code' && each.code !== 0);
  if (step.type !== 'test' || expectsFailure || hasFailures(run) || run.failure === 'cut off') return {};
  if (testsWith(run.report, 'passed').length > 0 || ofTests.holds?.length) return {};
  const strike = (expected: string, actual: string): Remarks => (run.failure ? {} : { strike: { expected, actual } });
  if (step.report && !hasResults(run)) return strike(`a report with tests in ${step.report}`, 'The command left none.');
  if (step.must_pass?.length) return strike('a per-test report, for must_pass', 'The command left none.');
  const isAsOnBase = step.of_repository && testsWith(base.run.report, 'passed').length === 0;
  if ((run.report.runners > 0 || step.paths) && !isAsOnBase)
    return strike('at least one test passes', hasResults(run) ? 'Every test was skipped.' : 'No test ran.');
  const reason =
    run.report.runners > 0
      ? 'no test ran, here or on the base'
      : 'it gave no per-test results, so only its exit code is known. Have it write a JUnit, TRX or TAP report in the checkout, or print TAP';
  return { holds: [{ code: 'exit_code_only', reason }] };
}
