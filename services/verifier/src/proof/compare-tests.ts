import { isWithin } from '@countersign/repo/paths/is-within';
import { type TestReport, type TestResult, testsWith } from '@countersign/proof/report';
import { isHarness, isTestFile } from './ownership/owned-paths';
import { counterparts, isNamed } from './test-identity';

export interface Reports {
  /** The base's tests on the base's code. */
  base?: TestReport;
  /** The base's tests on the claim's code. */
  guarded: TestReport;
  /** The claim's tests on the claim's code, when it changed any. */
  claimed?: TestReport;
  mustPass?: string[];
  /** Files that the step itself lays in. No claim can rewrite a test in one. */
  fixed: string[];
  /** The paths that the claim changed. */
  touched?: ReadonlySet<string>;
}

export interface Comparison {
  /** What to fix, by test id. */
  failures: Map<string, string>;
  /** Tests of the base that pass only as the claim has them, and those that the claim no longer has. */
  rewritten: string[];
  removed: string[];
  /** Old failures that `must_pass` does not name. */
  tolerated: string[];
  /** Something that was red on the base is green in the base's own wording. */
  turnedGreen: boolean;
}

const OLD_FAILURE = "It fails on the base and must now pass in the base's wording";
/** How runners fail a test that is marked as an expected failure, once it passes. */
const UNEXPECTED_PASS = /^\[XPASS\(strict\)\]|^Expect test to fail$/;
const NO_RESULT = 'It did not load or did not finish.';

function whatBecameOf(test: TestResult | undefined): string {
  if (!test) return 'It did not run.';
  return test.status === 'skipped' ? 'It was skipped or expected to fail.' : test.message || 'It failed.';
}

const brokenAround = (report: TestReport | undefined, unit: string): boolean =>
  [...(report?.broken.keys() ?? [])].some((broken) => isWithin(unit, broken));

/** Holds the results of a claim against those of its base, test by test. */
export function compareTests(reports: Reports): Comparison {
  const result: Comparison = { failures: new Map(), rewritten: [], removed: [], tolerated: [], turnedGreen: false };
  findImposedSkips(reports, result);
  judgeKnownTests(reports, result);
  judgeUnits(reports, result);
  judgeUnknownTests(reports, reports.guarded, result);
  if (reports.claimed) judgeUnknownTests(reports, reports.claimed, result);
  judgeNamedTests(reports, result);
  findDroppedTests(reports, result);
  return result;
}

function fail({ failures }: Comparison, id: string, message: string): void {
  if (!failures.has(id)) failures.set(id, message);
}

const isRequired = ({ mustPass }: Reports, test: TestResult): boolean =>
  !mustPass?.length || mustPass.some((name) => isNamed(test, name));

function findImposedSkips({ base, guarded, touched }: Reports, result: Comparison): void {
  for (const { id, unit, message: file } of testsWith(guarded, 'skipped')) {
    const isSource = file !== unit && touched?.has(file) && !isTestFile(file) && !isHarness(file);
    if (isSource && base?.tests.get(id)?.status !== 'skipped')
      fail(result, id, `It was skipped by ${file}, which is code under test.`);
  }
}

function judgeKnownTests(reports: Reports, result: Comparison): void {
  const { base, guarded, claimed, fixed } = reports;
  const [inGuarded, inClaimed] = [counterparts(base, guarded), counterparts(base, claimed)];
  const living = new Set(testsWith(guarded, 'passed').map(({ unit }) => unit));

  for (const test of base?.tests.values() ?? []) {
    const [now, theirs] = [inGuarded.get(test.id), inClaimed.get(test.id)];
    const mayRewrite = claimed && !fixed.includes(test.unit);
    if (test.status === 'failed' && !isRequired(reports, test)) {
      if (now?.status === 'passed') result.turnedGreen = true;
      else result.tolerated.push(test.id);
    } else if (now?.status === 'passed') {
      result.turnedGreen ||= test.status !== 'passed';
      if (theirs?.status === 'failed') fail(result, theirs.id, whatBecameOf(theirs));
      else if (mayRewrite && theirs?.status !== 'passed') result.removed.push(test.id);
    } else if (test.status === 'failed') {
      fail(result, test.id, `${OLD_FAILURE}. ${whatBecameOf(now)}`);
    } else if (test.status === 'skipped') {
      const last = mayRewrite ? theirs : now;
      if (last?.status === 'failed') fail(result, last.id, whatBecameOf(last));
      else if (now && UNEXPECTED_PASS.test(now.message)) result.turnedGreen = true;
      else if (now?.status === 'failed') result.rewritten.push(test.id);
    } else if (mayRewrite && theirs?.status === 'passed') {
      result.rewritten.push(test.id);
    } else if (mayRewrite && (!theirs || (theirs.status === 'skipped' && now?.status === 'failed'))) {
      result.removed.push(test.id);
    } else if (!now && living.has(test.unit) && !brokenAround(guarded, test.unit)) {
      // Its file still runs to the end, so it was a case made from data that the claim changed.
      result.removed.push(test.id);
    } else if (now || mayRewrite || !brokenAround(guarded, test.unit)) {
      fail(result, test.id, `It passes on the base. ${whatBecameOf(mayRewrite ? theirs : now)}`);
    }
  }
}

/** A unit that does not load has no test ids, so it is judged whole. */
function judgeUnits({ base, guarded, claimed, mustPass, fixed }: Reports, result: Comparison): void {
  const label = (unit: string): string => unit || 'the test suite';
  const wasBroken = (unit: string): boolean => brokenAround(base, unit);
  const passedUnits = [...new Set(testsWith(guarded, 'passed').map(({ unit }) => unit))];
  const workedOnBase = new Set(testsWith(base, 'passed').map(({ unit }) => unit));

  for (const [unit, message] of guarded.broken) {
    if (unit && wasBroken(unit) && mustPass?.length && !workedOnBase.has(unit)) result.tolerated.push(label(unit));
    else if (wasBroken(unit) || !claimed || fixed.includes(unit)) fail(result, label(unit), message || NO_RESULT);
    else if (!workedOnBase.has(unit) && unit) result.rewritten.push(unit);
  }
  for (const [unit, message] of claimed?.broken ?? []) {
    if (!result.tolerated.includes(label(unit))) fail(result, label(unit), message || NO_RESULT);
  }
  for (const unit of base?.broken.keys() ?? []) {
    if (guarded.broken.has(unit)) continue;
    const results = [...guarded.tests.values()].filter((test) => isWithin(test.unit, unit));
    const isHelper = results.length === 0 && guarded.canaries.get(unit) === 'failed';
    if (passedUnits.some((passed) => isWithin(passed, unit))) result.turnedGreen = true;
    else if (!mustPass?.length && !isHelper && !results.some(({ status }) => status === 'failed')) {
      fail(result, label(unit), 'It does not load on the base, and must now pass. None of its tests ran.');
    }
  }
}

/** Tests without a result on the base: the claim added them, or they are in a unit that did not load there. */
function judgeUnknownTests(reports: Reports, report: TestReport, result: Comparison): void {
  const { base, guarded, claimed, fixed } = reports;
  const known = new Set(counterparts(base, report).values());
  const inherited = new Set(counterparts(guarded, report).values());
  for (const test of testsWith(report, 'failed')) {
    if (known.has(test)) continue;
    const isOld = brokenAround(base, test.unit) && inherited.has(test);
    // Where the base's whole suite does not load, a failure is as likely a regression as an old one.
    if (isOld && !isRequired(reports, test) && !base?.broken.has('')) result.tolerated.push(test.id);
    else if (isOld) fail(result, test.id, `${OLD_FAILURE}. ${whatBecameOf(test)}`);
    else if (report === claimed || !claimed || fixed.includes(test.unit)) fail(result, test.id, whatBecameOf(test));
    else result.rewritten.push(test.id);
  }
}

/** The base's tests that only the claim's code lets load, and that the claim then does without. */
function findDroppedTests({ base, guarded, claimed }: Reports, result: Comparison): void {
  const kept = counterparts(guarded, claimed);
  for (const test of claimed ? testsWith(guarded, 'passed') : []) {
    const isNewlyLoaded = brokenAround(base, test.unit) && !base?.tests.has(test.id);
    if (isNewlyLoaded && kept.get(test.id)?.status !== 'passed') result.removed.push(test.id);
  }
}

function judgeNamedTests({ guarded, claimed, mustPass = [] }: Reports, result: Comparison): void {
  const named = (report: TestReport | undefined, name: string): TestResult[] =>
    [...(report?.tests.values() ?? [])].filter((test) => isNamed(test, name));
  for (const name of mustPass) {
    // A name that the base's tests lack is the maker's to write.
    const tests = named(guarded, name).length > 0 ? named(guarded, name) : named(claimed, name);
    if (tests.length === 0) fail(result, name, 'must_pass names it, and no test of that name ran.');
    for (const test of tests.filter(({ status }) => status !== 'passed')) {
      fail(result, test.id, `must_pass names it. ${whatBecameOf(test)}`);
    }
  }
}
