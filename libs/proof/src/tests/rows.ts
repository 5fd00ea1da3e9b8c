import { isWithin } from '@countersign/repo/paths/is-within';
import type { Comparison } from '../comparison';
import { breakdownAround, type TestReport, type TestResult, type TestStatus } from '../report';
import { hasResults, type Run } from '../runs';
import { counterparts } from './identity';

/** What became of a test in one run. */
export interface Cell {
  /** `unreached` is a test without a result in a run that broke down: it did not load, or the run ended before it. */
  status: TestStatus | 'unreached' | 'absent';
  message: string;
  /** Its own result, if it has one. */
  result?: TestResult;
}

/** One test in the three runs. A unit that does not load has no tests to name, so it gets a row of its own. */
export interface Row {
  id: string;
  unit: string;
  /** Absent in the row of a unit. */
  name?: string;
  base: Cell;
  guarded: Cell;
  claimed: Cell;
}

const ABSENT: Cell = { status: 'absent', message: 'It did not run.' };
const NO_RESULT = 'It did not load or did not finish.';

export const isRed = ({ status }: Cell): boolean => status === 'failed' || status === 'unreached';

const unitsOf = new WeakMap<TestReport, Set<string>>();

/** The units that have a test's result. */
export function livingUnits(report: TestReport): Set<string> {
  const units = unitsOf.get(report) ?? new Set([...report.tests.values()].map(({ unit }) => unit));
  unitsOf.set(report, units);
  return units;
}

function withoutResult(run: Run, unit: string): Cell {
  const broken = breakdownAround(run.report, unit);
  if (broken !== undefined) return { status: 'unreached', message: broken || NO_RESULT };
  const brokeDown =
    run.failure === 'cut off' || (run.failure && (run.report.unfinished.length > 0 || !hasResults(run)));
  return brokeDown ? { status: 'unreached', message: `It did not run: ${run.summary.actual}` } : ABSENT;
}

export const cellOf = (run: Run, unit: string, result: TestResult | undefined): Cell =>
  result ? { status: result.status, message: result.message, result } : withoutResult(run, unit);

export function unitCellOf(run: Run, unit: string): Cell {
  const { report } = run;
  if (report.broken.has(unit)) return { status: 'failed', message: report.broken.get(unit) || NO_RESULT };
  // A helper that a runner takes for a test file has no results, but its canary shows that it loads.
  const living = livingUnits(report);
  const loads =
    living.has(unit) || report.canaries.get(unit) === 'failed' || [...living].some((each) => isWithin(each, unit));
  return loads ? { status: 'passed', message: '' } : withoutResult(run, unit);
}

/** Lines up the tests of the three runs. */
export function rowsOf({
  base: { run: base },
  guarded: { run: guarded },
  claimed: { run: claimed },
  lent,
  brief,
}: Comparison): Row[] {
  const rows: Row[] = [];
  const taken = new Set<TestResult>();
  const add = (test: TestResult, onBase: Cell, onGuarded: Cell, theirs: TestResult | undefined): void => {
    const { id, unit, name } = test;
    rows.push({ id, unit, name, base: onBase, guarded: onGuarded, claimed: cellOf(claimed, unit, theirs) });
    if (theirs) taken.add(theirs);
  };
  const isBaseFile = (unit: string): boolean => brief.change?.base.layout.files.has(unit) ?? false;
  const isLent = (unit: string): boolean => lent.length > 0 && !isBaseFile(unit);

  const [inGuarded, inClaimed] = [counterparts(base.report, guarded.report), counterparts(base.report, claimed.report)];
  for (const test of base.report.tests.values()) {
    const onBase = isLent(test.unit) ? ABSENT : cellOf(base, test.unit, test);
    const [own, theirs] = [inGuarded.get(test.id), inClaimed.get(test.id)];
    // Where its name is steady in the base's wording, one that differs from it in a number is another test.
    const isAnother = theirs && theirs.name !== test.name && own?.name === test.name;
    add(test, onBase, cellOf(guarded, test.unit, own), isAnother ? undefined : theirs);
  }

  const [known, kept] = [new Set(inGuarded.values()), counterparts(guarded.report, claimed.report)];
  for (const test of guarded.report.tests.values()) {
    if (known.has(test)) continue;
    // A failure in the first of two runners keeps the second from starting.
    const wasCutShort = base.failure && !livingUnits(base.report).has(test.unit);
    const onBase = withoutResult(base, test.unit);
    const before = onBase === ABSENT && wasCutShort ? { ...ABSENT, status: 'unreached' as const } : onBase;
    add(test, isLent(test.unit) ? ABSENT : before, cellOf(guarded, test.unit, test), kept.get(test.id));
  }
  for (const test of claimed.report.tests.values()) if (!taken.has(test)) add(test, ABSENT, ABSENT, test);

  for (const unit of new Set([base, guarded, claimed].flatMap(({ report }) => [...report.broken.keys()]))) {
    const [onBase = ABSENT, onGuarded = ABSENT, onClaim = ABSENT] = [base, guarded, claimed].map((run) =>
      unitCellOf(run, unit),
    );
    const isNew = isLent(unit) || (brief.change?.claim.layout.files.has(unit) && !isBaseFile(unit));
    rows.push({
      id: unit || 'the test suite',
      unit,
      base: isNew ? ABSENT : onBase,
      guarded: isNew ? ABSENT : onGuarded,
      claimed: onClaim,
    });
  }
  return rows;
}

/** What became, in a further run, of a row that has a cell in the claim's own run. */
export function cellIn(run: Run, row: Row, claimed: Run): Cell {
  if (row.name === undefined) return unitCellOf(run, row.unit);
  const { id = row.id, unit = row.unit } = row.claimed.result ?? {};
  return cellOf(run, unit, counterparts(claimed.report, run.report).get(id));
}
