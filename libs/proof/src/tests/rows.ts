import { isWithin } from '@countersign/repo/paths/is-within';
import type { Comparison } from '../comparison';
import type { TestReport, TestResult, TestStatus } from '../report';
import { failsBeyondTests, hasResults, type Run } from '../runs';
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
  const broken = [...run.report.broken].find(([around]) => isWithin(unit, around));
  if (broken) return { status: 'unreached', message: broken[1] || NO_RESULT };
  const crashed = run.failure !== undefined && run.report.unfinished.length > 0;
  const brokeDown = crashed || run.failure === 'cut off' || (failsBeyondTests(run) && !hasResults(run));
  return brokeDown ? { status: 'unreached', message: `It did not run: ${run.summary.actual}` } : ABSENT;
}

export const cellOf = (run: Run, unit: string, result: TestResult | undefined): Cell =>
  result ? { status: result.status, message: result.message, result } : withoutResult(run, unit);

export function unitCellOf(run: Run, unit: string): Cell {
  const { report } = run;
  if (report.broken.has(unit)) return { status: 'failed', message: report.broken.get(unit) || NO_RESULT };
  // A helper that a runner takes for a test file has no results, but its canary shows that it loads.
  const loads = [...livingUnits(report)].some((each) => isWithin(each, unit)) || report.canaries.get(unit) === 'failed';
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
    add(test, onBase, cellOf(guarded, test.unit, inGuarded.get(test.id)), inClaimed.get(test.id));
  }

  const [known, kept] = [new Set(inGuarded.values()), counterparts(guarded.report, claimed.report)];
  for (const test of guarded.report.tests.values()) {
    if (known.has(test)) continue;
    // A failure in the first of two runners keeps the second from starting.
    const wasCutShort = base.failure && isBaseFile(test.unit) && !livingUnits(base.report).has(test.unit);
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
