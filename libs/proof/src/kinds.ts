import type { Kind, Shown } from '@countersign/contracts/kind';
import type { Dispatch } from '@countersign/contracts/run';
import type { Role } from '@countersign/repo/paths/classify';
import { isMarkup, isProse, isTestPath } from '@countersign/repo/paths/names';
import type { Change, Edit } from './brief';

/** What a change is, by the weightiest thing in it. `other` is what no kind is about, such as a `.gitignore`. */
export type Diff = 'code' | 'chore' | 'tests' | 'docs' | 'other';

const BY_WEIGHT: Diff[] = ['code', 'chore', 'tests', 'docs', 'other'];

const OF_ROLE: Partial<Record<Role, Diff>> = {
  test: 'tests',
  harness: 'tests',
  build: 'chore',
  settings: 'chore',
  ci: 'chore',
  script: 'chore',
  dependencies: 'chore',
};

function diffOfFile({ base, claim }: Change, path: string, { behaviour, before, after }: Edit, role: Role): Diff {
  const given = OF_ROLE[role];
  if (given) return given;
  const isCode = base.layout.isCode(path) || claim.layout.isCode(path);
  if (role !== 'code' && isTestPath(path)) return 'tests';
  if (isCode && behaviour === 'same') return path.endsWith('.rs') && after?.includes('#[test]') ? 'tests' : 'docs';
  if (isCode && behaviour === 'versions') return 'chore';
  // What is in neither tree is a submodule, which may hold anything.
  const isSubmodule = before === undefined && after === undefined;
  return role === 'code' || isCode || isSubmodule || (isMarkup(path) && !/^docs?\//.test(path))
    ? 'code'
    : isProse(path)
      ? 'docs'
      : 'other';
}

/** The changed paths by what each is. A file is code if it is to any step. */
export function sortChange(change: Change, rolesOf: (path: string) => Role[]): Map<string, Diff> {
  const weightiest = (path: string, edit: Edit): Diff => {
    const roles = rolesOf(path);
    // That a runner reported tests from a file settles what it is, also for the steps that did not see that.
    const diffs = (roles.includes('test') ? (['test'] as const) : roles).map((role) =>
      diffOfFile(change, path, edit, role),
    );
    return diffOf(diffs);
  };
  return new Map([...change.edits].map(([path, edit]) => [path, weightiest(path, edit)]));
}

export const diffOf = (diffs: Diff[]): Diff => BY_WEIGHT.find((diff) => diffs.includes(diff)) ?? 'other';

/** The diffs that fit each kind that needs no demonstration. */
const FITS: Partial<Record<Kind, Diff[]>> = {
  tests: ['tests', 'docs', 'other'],
  docs: ['tests', 'docs', 'other'],
  chore: ['chore', 'tests', 'docs', 'other'],
};

/** What a change is judged as, and on whose word. */
export function kindOf(
  { kind, refactor }: Pick<Dispatch, 'kind' | 'refactor'>,
  diff: Diff,
): Pick<Shown, 'kind' | 'word_of'> {
  if (kind === 'any') {
    if (diff !== 'code') return { kind: diff === 'other' ? 'chore' : diff, word_of: 'diff' };
    return refactor === 'stated' ? { kind: 'refactor', word_of: 'maker' } : { kind: 'fix', word_of: 'diff' };
  }
  return kind && (FITS[kind]?.includes(diff) ?? true)
    ? { kind, word_of: 'assigner' }
    : { kind: 'fix', word_of: 'default' };
}
