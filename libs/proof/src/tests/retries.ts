import type { Outing } from '../comparison';
import {
  budgetAfter,
  failsBeyondTests,
  hasFailures,
  hasResults,
  type Run,
  type RunOptions,
  type StepRuns,
} from '../runs';
import { buildFailureIn, cannotLoad } from './causes';
import { counterparts } from './identity';
import { type Cell, cellOf, type Row, unitCellOf } from './rows';

/** A test that fails three times in eight fails nine in a row once in 7,000 times. */
const MOST_RETRIES = 8;
/** Where a retry takes long, as when the runner cannot choose among its tests, there are fewer. */
const FEWEST_RETRIES = 2;
/** More tests than this are chosen by their units. */
export const MOST_CHOSEN = 100;

/** The further runs that a failure is worth, made one at a time for as long as the caller asks for more. */
function* retriesOf(runs: StepRuns, { version, run, retries }: Outing, options: () => RunOptions): Generator<Run> {
  const { network, env, within } = runs.step;
  // A run that hangs takes its whole timeout each time, and one that reaches out may leave its mark each time.
  const most = run.failure === 'cut off' || run.unable || network || env?.length || within ? 1 : MOST_RETRIES;
  // The first run may have waited for a set-up, which no retry does.
  let left = retries?.ms ?? budgetAfter(run.commandMs);
  for (let attempt = 1; attempt <= most && (left > 0 || attempt <= FEWEST_RETRIES); attempt++) {
    const retry = runs.on(version, { ...options(), ...retries?.options, attempt }, run);
    left -= retry.ms;
    yield retry;
  }
}

/** Whether a command that failed beyond its tests passes when it is tried again. */
export function commandRecovers(runs: StepRuns, outing: Outing): boolean {
  for (const retry of retriesOf(runs, outing, () => ({ fresh: true }))) if (!failsBeyondTests(retry)) return true;
  return false;
}

/** The first further run of the whole step in which no test fails, if there is one. */
export function cleanRun(runs: StepRuns, outing: Outing): Run | undefined {
  for (const retry of retriesOf(runs, outing, () => ({}))) if (hasResults(retry) && !hasFailures(retry)) return retry;
  return undefined;
}

export interface Suspect {
  row: Row;
  /** The row's cell in the outing that is tried again. */
  cell: Cell;
}

/** Tries tests again alone, and answers those that then came out as `wanted` at least once. */
export function tryAgain(runs: StepRuns, outing: Outing, suspects: Suspect[], wanted: 'passed' | 'failed'): Set<Row> {
  return repeat(runs, outing, suspects, wanted, (open) => ({ only: choose(open), loadAll: true })).found;
}

/**
 * Those of the tests that fail at every further run beside the `likely` units, or else of the whole step, if there was
 * time for enough runs to tell.
 */
export function alwaysFailingTogether(runs: StepRuns, outing: Outing, suspects: Suspect[], likely: string[]): Set<Row> {
  function steady(among: Suspect[], choice: Choice): Suspect[] {
    const { found, tries } = repeat(runs, outing, among, 'passed', choice);
    return tries < MOST_RETRIES ? [] : among.filter(({ row }) => !found.has(row));
  }
  const withLikely: Choice = (open) => ({
    only: choose(open, true)?.concat(likely.map((unit) => ({ unit }))),
    loadAll: true,
  });
  const spoilt = likely.length > 0 ? steady(suspects, withLikely) : [];
  const others = steady(
    suspects.filter((suspect) => !spoilt.includes(suspect)),
    () => ({}),
  );
  return new Set([...spoilt, ...others].map(({ row }) => row));
}

type Choice = (open: Suspect[]) => RunOptions;

function repeat(
  runs: StepRuns,
  outing: Outing,
  suspects: Suspect[],
  wanted: Cell['status'],
  choice: Choice,
): { found: Set<Row>; tries: number } {
  const found = new Set<Row>();
  let [open, fresh, tries] = [suspects, false, 0];
  if (open.length === 0) return { found, tries };
  for (const retry of retriesOf(runs, outing, () => ({
    ...choice(open),
    fresh: fresh || undefined,
  }))) {
    tries++;
    const paired = counterparts(outing.run.report, retry.report);
    for (const { row, cell } of open) {
      const result = cell.result ? paired.get(cell.result.id) : retry.report.tests.get(row.id);
      const now = row.name === undefined ? unitCellOf(retry, row.unit) : cellOf(retry, row.unit, result);
      if (now.status === wanted) found.add(row);
    }
    open = open.filter(({ row, cell }) => !found.has(row) && !cannotLoad(cell));
    if (open.length === 0 || (retry.failure && !hasResults(retry) && buildFailureIn(retry.log))) break;
    // A command such as `mkdir out && …` runs only once in a checkout.
    fresh ||= hasResults(outing.run) && !hasResults(retry);
  }
  return { found, tries };
}

/** What to ask a runner for, so that it runs these tests. */
export function choose(suspects: Suspect[], byUnit = false): RunOptions['only'] {
  const tests = suspects.map(({ row, cell }) => cell.result ?? row);
  const isMany = byUnit || tests.length > MOST_CHOSEN;
  const whole = new Set(tests.filter(({ name }) => isMany || name === undefined).map(({ unit }) => unit));
  if (whole.has('')) return undefined;
  const single = tests.filter(({ unit }) => !whole.has(unit)).map(({ unit, name }) => ({ unit, name }));
  return [...[...whole].map((unit) => ({ unit })), ...single];
}
