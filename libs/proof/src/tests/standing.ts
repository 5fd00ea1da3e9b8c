import { isWithin } from '@countersign/repo/paths/is-within';
import type { Comparison } from '../comparison';
import type { Fate, Standing } from './fates';
import { isNamed } from './identity';
import { isRed, type Row } from './rows';

/** A file that does not load stands for the tests in it, which nothing can tell apart. */
const names = (list: string[] | undefined, row: Row): boolean =>
  (list ?? []).some((name) => isNamed(row, name) || (row.name === undefined && name.startsWith(`${row.unit}::`)));

export const isKnownFailure = ({ brief }: Comparison, row: Row): boolean =>
  names(brief.dispatch.repository?.known_failures, row);

const isInMustPass = ({ step }: Comparison, row: Row): boolean => names(step.must_pass, row);

/** Whether the contract asks for this very test to pass: in `must_pass`, or else by a test path or by laying it in. */
export function isAskedFor(comparison: Comparison, row: Row): boolean {
  const { must_pass, paths, files, of_repository } = comparison.step;
  if (must_pass?.length) return isInMustPass(comparison, row);
  if (of_repository) return false;
  // Where a unit is no file, as a Go package is not, a test is known by its name in one of the step's files.
  const isInText = (text: string): boolean => text.includes(row.name?.replace(/\/.*/, '').replace(/.*::/, '') ?? '');
  const isFile = comparison.brief.change?.base.layout.files.has(row.unit);
  const isLaidIn = files && (Object.hasOwn(files, row.unit) || (!isFile && Object.values(files).some(isInText)));
  if (!paths && !isLaidIn) return false;
  // A folder names its tests too loosely to overrule what the repository knows of one.
  return (
    !isKnownFailure(comparison, row) ||
    [...(paths ?? []), ...Object.keys(files ?? {})].some((path) => isWithin(path, row.unit))
  );
}

export const isTolerated = (comparison: Comparison, row: Row): boolean =>
  !isAskedFor(comparison, row) && (isKnownFailure(comparison, row) || Boolean(comparison.step.must_pass?.length));

export const reasonGivenFor = ({ brief }: Comparison, row: Row): string | undefined =>
  brief.dispatch.wrong_tests?.find(({ test }) => isNamed(row, test))?.reason;

export function standingOf(comparison: Comparison, row: Row, fate: Fate): Standing {
  const isProtected = isRed(row.guarded) && Boolean(comparison.versions?.changed('protected').length);
  if (fate !== 'still failing') {
    if (isProtected) return 'required';
    if (reasonGivenFor(comparison, row) !== undefined) return 'declared wrong';
  }
  // A test path asks that its tests pass, and not that those which passed keep their wording.
  const isRequired = fate === 'rewritten' ? isInMustPass(comparison, row) : isAskedFor(comparison, row);
  return isRequired ? 'required' : isTolerated(comparison, row) ? 'tolerated' : 'ordinary';
}
