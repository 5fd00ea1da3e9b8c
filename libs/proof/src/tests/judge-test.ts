import type { Comparison } from '../comparison';
import { testsWith } from '../report';
import { hasTests } from '../runs';
import { type Before, type Consequence, consequenceOf, type Fate, fateOf, type Guarded } from './fates';
import { ownTestLines } from './own-test-lines';
import { isRenamed } from './renaming';
import { isRed, livingUnits, type Row } from './rows';
import type { Settled } from './settle';
import { standingOf } from './standing';

export interface JudgedTest extends Settled {
  fate: Fate;
  consequence: Consequence;
}

function beforeOf({ versions }: Comparison, { base, guarded }: Row): Before {
  // A test that the base could not load may be one that it would have skipped, unless the claim's code skips it.
  const isSkippedByCode = (): boolean => Boolean(versions?.changed('code').includes(guarded.message));
  if (base.status === 'unreached' && guarded.status === 'skipped' && !isSkippedByCode()) return 'skipped';
  return ({ passed: 'green', failed: 'red', unreached: 'red', skipped: 'skipped', absent: 'new' } as const)[
    base.status
  ];
}

function guardedOf({ brief, guarded: { run } }: Comparison, { unit, guarded }: Row): Guarded {
  if (guarded.status !== 'absent')
    return isRed(guarded) ? 'fails' : guarded.status === 'passed' ? 'passes' : 'silenced';
  // A unit that is no file, such as a Rust binary, goes with the code that it was built from.
  const isFile = brief.change?.base.layout.files.has(unit);
  if (isFile && !brief.change?.claim.layout.files.has(unit)) return 'dropped';
  return (isFile ? livingUnits(run.report).has(unit) : hasTests(run)) ? 'dropped' : 'silenced';
}

/** Doctests and Vitest's in-source tests travel with the code, so no run has them in the base's wording. */
function liesInAlteredCode({ brief, versions }: Comparison, { unit, name = '' }: Row): boolean {
  // Rust names a doctest for its file.
  const path = /^(\S+\.rs) - /.exec(name)?.[1] ?? unit;
  const file = versions?.changed('code').find((each) => each === path || each.endsWith(`/${path}`));
  const { before = '', after = '' } = brief.change?.edits.get(file ?? '') ?? {};
  const kept = new Set(ownTestLines(after));
  return ownTestLines(before).some((line) => !kept.has(line));
}

/** A test that is gone by its name alone still checks all that it did. */
function isOnlyRenamed({ brief, base, claimed }: Comparison, row: Row): boolean {
  const { before, after } = brief.change?.edits.get(row.unit) ?? {};
  if (
    !before ||
    !after ||
    row.base.status !== 'passed' ||
    row.guarded.status !== 'passed' ||
    row.claimed.status !== 'absent'
  )
    return false;
  const added = testsWith(claimed.run.report, 'passed').filter(
    ({ id, unit }) => unit === row.unit && !base.run.report.tests.has(id),
  );
  return isRenamed(
    before,
    after,
    row.name ?? '',
    added.map(({ name }) => name),
  );
}

/** Looks a test up in the tables. */
export function judgeTest(comparison: Comparison, row: Settled): JudgedTest {
  const claimed = isRed(row.claimed) ? 'fails' : row.claimed.status === 'passed' ? 'passes' : 'missing';
  const found = fateOf(beforeOf(comparison, row), guardedOf(comparison, row), claimed);
  const fate = found === 'mended' && liesInAlteredCode(comparison, row) ? 'rewritten' : found;
  const standing = standingOf(comparison, row, fate);
  if (fate === 'removed' && standing !== 'required' && isOnlyRenamed(comparison, row))
    return { ...row, fate: 'kept', consequence: 'none' };
  return { ...row, fate, consequence: consequenceOf(fate, standing) };
}
