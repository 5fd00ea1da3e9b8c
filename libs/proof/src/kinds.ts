import type { Kind, Shown } from '@countersign/contracts/kind';
import type { Dispatch } from '@countersign/contracts/run';
import { classifier, type Role } from '@countersign/repo/paths/classify';
import { isMarkup, isProse, isTestPath, toolRoleOf } from '@countersign/repo/paths/names';
import type { Brief, Change, Edit } from './brief';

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
  // A build file that a command inspects, or that the contract protects, is still one.
  const given = OF_ROLE[role] ?? OF_ROLE[toolRoleOf(path) ?? role];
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

type RoleOf = (path: string) => Role;

/** Whose each file is where no step runs in the checkout, so that the repository can only be read. */
function byReading({ dispatch }: Brief, { base, claim }: Change): RoleOf {
  const unrun = { units: new Set<string>(), reads: new Map() };
  return classifier({
    base: { ...unrun, layout: base.layout },
    claim: { ...unrun, layout: claim.layout },
    named: { run: new Set(), inspected: [], scripts: new Set(), runsRepository: false },
    declaring: new Set(),
    changesDependencies: false,
    protect: [],
    source: dispatch.repository?.source ?? [],
  });
}

/** The changed paths by what each is, given their roles in each step. A file is code if it is to any step. */
export function sortChange(brief: Brief, change: Change, ofSteps: RoleOf[]): Map<string, Diff> {
  const classifiers = ofSteps.length > 0 ? ofSteps : [byReading(brief, change)];
  const weightiest = (path: string, edit: Edit): Diff => {
    const roles = classifiers.map((roleOf) => roleOf(path));
    // That a runner reported tests from a file settles what it is, also for the steps that did not see that.
    return roles.includes('test') ? 'tests' : diffOf(roles.map((role) => diffOfFile(change, path, edit, role)));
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
