import type { CounterTestResult } from '@countersign/contracts/counter-test';
import { type Brief, type Change, type ReadyStep, stepsBefore } from './brief';
import { compare, type Comparison, type Outing } from './comparison';
import type { Failure } from './remarks';
import {
  failsBeyondTests,
  hasResults,
  type Results,
  type Run,
  type RunRequest,
  RunsNeeded,
  StepRuns,
  Unable,
} from './runs';
import { subversion } from './subversion';
import { cannotLoad } from './tests/causes';
import { commandRecovers, tryAgain } from './tests/retries';
import { isRed, type Row, rowsOf } from './tests/rows';
import { isAskedFor } from './tests/standing';
import { whole } from './versions/version';
import { some } from './wording';

export interface CounterOutcome {
  status: Extract<CounterTestResult['status'], 'passed' | 'failed' | 'flaky' | 'not_run'>;
  output?: string;
  /** The tests in it that failed, where a runner reported any. */
  failures?: Failure[];
}

/**
 * Given a reviewer's test as the brief's last step, and the runs so far: the runs to make next, or its outcome. Nothing
 * is asked of the base, whose run only tells what is the claim's doing.
 */
export function judgeCounterTest(
  brief: Brief & { change: Change },
  results: Results,
): { runs: RunRequest[] } | CounterOutcome {
  const step = brief.steps.at(-1) as ReadyStep;
  const runs = new StepRuns(step, results).without('coverage');
  try {
    if (passesPlainly(step, runs.on(whole(brief.change, 'claim')))) return { status: 'passed' };
    return judgeCompared(compare(brief, runs), results);
  } catch (thrown) {
    if (thrown instanceof RunsNeeded) return { runs: thrown.requests };
    if (thrown instanceof Unable) return { status: 'not_run', output: thrown.reason };
    throw thrown;
  }
}

/** Most counter-tests pass, and then the base has nothing to explain. */
const passesPlainly = ({ files = {} }: ReadyStep, { failure, report, rewritten }: Run): boolean =>
  !failure &&
  rewritten.length + report.exits.length + report.unfinished.length + report.broken.size === 0 &&
  [...report.canaries.values()].every((status) => status === 'failed') &&
  [...report.tests.values()].every(({ status }) => status === 'passed') &&
  (report.runners === 0 || [...report.tests.values()].some(({ unit }) => Object.hasOwn(files, unit)));

const outputOf = ({ summary, log }: Run, lead = summary.actual): string => `${lead}\n${log}`.trim();

function judgeCompared(comparison: Comparison, results: Results): CounterOutcome {
  const { runs, claimed } = comparison;
  const { run } = claimed;
  const altered = alteredCode(comparison, results);
  if (altered.length > 0)
    return { status: 'not_run', output: outputOf(run, `Its run changed the claim's ${some(altered)}.`) };
  const { strike, holds = [] } = subversion(comparison, run);
  if (strike) return { status: 'failed', output: outputOf(run, `Expected: ${strike.expected}. ${strike.actual}`) };

  const rows = ownRows(comparison);
  const red = rows.filter((row) => isRed(row.claimed));
  if (red.length > 0) return judgeFailures(runs, claimed, red);
  if (run.report.runners > 0 && run.failure !== 'cut off' && !rows.some((row) => row.claimed.status === 'passed'))
    return { status: 'not_run', output: outputOf(run, 'None of its tests ran.') };
  if (run.failure && doesNotStart(comparison)) return { status: 'not_run', output: outputOf(run) };
  if (failsBeyondTests(run))
    return { status: commandRecovers(runs, claimed) ? 'flaky' : 'failed', output: outputOf(run) };
  const reasons = holds.map(({ reason }) => reason);
  // A script has no results but its exit code, and the claim's code has chosen that.
  if (reasons.length > 0 && run.report.exits.length > 0)
    return { status: 'failed', output: outputOf(run, some(reasons)) };
  const skipped = rows.filter((row) => row.claimed.status === 'skipped').map(({ id }) => `${id} was skipped`);
  const doubts = [...skipped, ...reasons];
  return doubts.length > 0 ? { status: 'not_run', output: outputOf(run, some(doubts)) } : { status: 'passed' };
}

const CANNOT_START =
  /\b(?:Syntax|Indentation|ModuleNotFound)Error\b|\bCannot find (?:module|package)\b|^bash: -c: .*(?:syntax error|unexpected EOF)/m;

/** Whether a script, of which no runner tells, does not parse or find its imports, with no part of the claim in that. */
function doesNotStart({ brief, step, base, claimed }: Comparison): boolean {
  const { log } = claimed.run;
  if (hasResults(claimed.run) || !CANNOT_START.test(log) || !CANNOT_START.test(base.run.log)) return false;
  const isOwn = (path: string): boolean => Object.hasOwn(step.files ?? {}, path);
  return ![...(brief.change?.claim.layout.files ?? [])].some((path) => !isOwn(path) && log.includes(`/${path}`));
}

/** The claim's code that was no longer as claimed after the run, but for what an earlier step, such as a build, writes. */
function alteredCode({ brief, step, claimed }: Comparison, results: Results): string[] {
  const paths = claimed.run.rewritten.filter(
    (path) => brief.change?.claim.layout.isCode(path) && !Object.hasOwn(step.files ?? {}, path),
  );
  const build = stepsBefore(step, brief.steps).at(-1);
  if (paths.length === 0 || !build) return paths;
  const built = new StepRuns(build, results).on(claimed.version).rewritten;
  return paths.filter((path) => !built.includes(path));
}

/** A command such as `npm test` runs the project's tests too, and the steps have judged those. */
function ownRows(comparison: Comparison): Row[] {
  const rows = rowsOf(comparison).filter(({ claimed }) => claimed.status !== 'absent');
  const { step, claimed } = comparison;
  if (!hasResults(claimed.run)) return [];
  // Nothing tells from which file a line of TAP came.
  const areAllOwn = Object.keys(step.files ?? {}).length === 0 || claimed.run.report.runners === 0;
  return areAllOwn ? rows : rows.filter((row) => isAskedFor(comparison, row));
}

function judgeFailures(runs: StepRuns, outing: Outing, red: Row[]): CounterOutcome {
  const failuresOf = (rows: Row[]): Failure[] => rows.map(({ id, claimed }) => ({ id, message: claimed.message }));
  const outcome = (status: CounterOutcome['status'], rows: Row[]): CounterOutcome => {
    const failures = failuresOf(rows);
    const output = failures.map(({ id, message }) => `✗ ${id}\n${message}`.trim()).join('\n');
    // A runner that cannot load a file says why only in its output.
    const isExplained = rows.every(({ claimed }) => claimed.result && claimed.message);
    return { status, failures, output: isExplained ? output : outputOf(outing.run, output) };
  };
  // A test that loads on the base and not on the claim has found something. One that loads on neither may be at fault.
  const checking = red.filter(({ base, claimed }) => !cannotLoad(claimed) || !cannotLoad(base));
  if (checking.length === 0) return outcome('not_run', red);
  const suspects = checking.map((row) => ({ row, cell: row.claimed }));
  const recovered = tryAgain(runs, outing, suspects, 'passed');
  const steady = checking.filter((row) => !recovered.has(row));
  return steady.length > 0 ? outcome('failed', steady) : outcome('flaky', checking);
}
