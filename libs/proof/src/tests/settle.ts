import type { Comparison, Outing } from '../comparison';
import { hasResults } from '../runs';
import { passAloneOnBase } from '../shortcuts/pieces';
import { recovering } from '../shortcuts/quick-retries';
import { isWorthNarrowing } from '../shortcuts/units';
import { counterparts } from './identity';
import { alwaysFailingTogether, type Suspect, tryAgain } from './retries';
import { type Cell, isRed, livingUnits, type Row } from './rows';
import { isTolerated } from './standing';

/** A row whose failures have been tried again. A test that passed at some try has passed. */
export interface Settled extends Row {
  /** It both passed and failed on the same code. */
  flaky?: 'on the base' | 'on the claim';
}

type Column = 'base' | 'guarded' | 'claimed';

const PASSED: Cell = { status: 'passed', message: '' };

/**
 * Tries again each test whose result differs from the base's, on the side where it failed. One that fails on both is
 * tried on the claim, unless it is tolerated, since a flaky test fails on both now and then.
 */
export function settle(comparison: Comparison, given: Row[]): Settled[] {
  const { runs, versions } = comparison;
  const rows: Settled[] = given.map((row) => ({ ...row }));
  const columnsOf = (column: Column): Column[] =>
    (['base', 'guarded', 'claimed'] as const).filter((each) => comparison[each].run === comparison[column].run);

  function retryRed(column: Column, isSuspect: (row: Settled) => boolean): void {
    const suspects = rows
      .filter((row) => isRed(row[column]) && isSuspect(row))
      .map((row) => ({ row, cell: row[column] }));
    const alone = recovering(
      comparison,
      comparison[column],
      comparison[column === 'base' ? 'claimed' : 'base'],
      suspects,
    );
    // One that passes alone and never among the others is not flaky: it shows state that tests share.
    const luckless = suspects.filter(({ row, cell }) => alone.has(row) && cell.status === 'failed');
    const steady = alwaysFailingTogether(
      runs,
      comparison[column],
      luckless,
      changedUnits(comparison, comparison[column]),
    );
    for (const { row } of suspects.filter((each) => alone.has(each.row) && !steady.has(each.row))) {
      const columns = columnsOf(column);
      // A test that a breakdown kept from running has not failed, and the row of its unit answers for the breakdown.
      if (row[column].status === 'failed')
        row.flaky = columns.includes('base') ? 'on the base' : (row.flaky ?? 'on the claim');
      for (const each of columns) row[each] = { ...PASSED, result: row[each].result };
    }
  }

  const isOld = (row: Row): boolean => isRed(row.base);
  const isJudged = (row: Row): boolean => row.base.status !== 'absent' && !(isOld(row) && isTolerated(comparison, row));
  if (hasResults(comparison.claimed.run)) retryRed('claimed', isJudged);
  if (hasResults(comparison.guarded.run)) retryRed('guarded', (row) => isJudged(row) && !isRed(row.claimed));
  if (!versions) return rows;
  retryRed('base', (row) => row.name !== undefined && row.guarded.status === 'passed' && !isRed(row.claimed));

  const wavering = rows.filter((row) => row.flaky === 'on the claim' && row.base.result?.status === 'passed');
  const suspects = wavering.map((row): Suspect => ({ row, cell: row.base }));
  for (const row of tryAgain(runs, comparison.base, suspects, 'failed')) (row as Settled).flaky = 'on the base';
  confirmGreen(comparison, rows);
  return rows;
}

/** The likeliest to spoil another test, in a suite that is too slow to be run whole time after time. */
const changedUnits = ({ brief, step }: Comparison, { run }: Outing): string[] =>
  isWorthNarrowing(brief, step, run)
    ? [...livingUnits(run.report)].filter((unit) => brief.change?.edits.has(unit))
    : [];

/** A test may have come to fail since the base's run was remembered. Unless it passes alone, it is run among the others, as it was then. */
function confirmGreen({ brief, step, runs, base, claimed }: Comparison, rows: Settled[]): void {
  const regressed = rows.filter((row) => row.base.result?.status === 'passed' && row.claimed.status === 'failed');
  if (!base.run.remembered || regressed.length === 0) return;
  const ids = regressed.flatMap(({ base: { result } }) => result?.id ?? []);
  if (isWorthNarrowing(brief, step, base.run) && passAloneOnBase(runs, base, { ...claimed, run: base.run }, ids))
    return;
  const now = counterparts(base.run.report, runs.on(base.version, { attempt: 1, fresh: true }).report);
  for (const row of regressed) {
    const result = now.get(row.id);
    if (result?.status === 'failed') row.base = { status: 'failed', message: result.message, result };
  }
}
