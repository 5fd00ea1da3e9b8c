import { isProse } from '@countersign/repo/paths/names';
import { isSelfContained } from '../brief';
import type { Comparison } from '../comparison';
import { readAmong } from '../footprint';
import { type Side, sideOfPath, type Version } from '../versions/version';
import { isWorthNarrowing } from './units';

/** The paths in which a version differs from one side, but for those that the step reads on neither. */
export function readDifferences(
  { brief, step, base, claimed }: Pick<Comparison, 'brief' | 'step' | 'base' | 'claimed'>,
  version: Version,
  side: Side,
): string[] {
  const { change } = brief;
  const paths = change ? [...change.edits.keys()].filter((path) => sideOfPath(change, version, path) !== side) : [];
  if (!isSelfContained(step)) return paths;
  const read = new Set([base, claimed].flatMap(({ run }) => readAmong(brief, step, run, paths)));
  // Whether the claim's changelog or the base's was listed, or asked for its size, is not worth a slow run.
  const isOnlyPassedBy = (path: string): boolean =>
    isProse(path) &&
    isWorthNarrowing(brief, step, claimed.run) &&
    [base, claimed].every(({ run }) => run.footprint?.read.has(path) === false);
  return paths.filter((path) => read.has(path) && !isOnlyPassedBy(path));
}
