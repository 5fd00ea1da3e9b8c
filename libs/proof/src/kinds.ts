import type { Kind, Shown } from '@countersign/contracts/kind';
import type { Dispatch } from '@countersign/contracts/run';
import { type Classifier, classifier } from '@countersign/repo/paths/classify';
import { NOTHING_NAMED } from '@countersign/repo/paths/named-files';
import type { Nature } from '@countersign/repo/paths/nature';
import type { Brief, Change, Edit } from './brief';

const BY_WEIGHT: Nature[] = ['code', 'settings', 'build', 'tests', 'docs', 'other'];

/** What a change is, by the weightiest thing in it. */
export const weightiest = (natures: Nature[]): Nature => BY_WEIGHT.find((each) => natures.includes(each)) ?? 'other';

/** Whose each file is where no step runs in the checkout, so that the repository can only be read. */
function byReading({ dispatch }: Brief, { base, claim }: Change): Classifier {
  const unrun = { units: new Set<string>(), reads: new Map() };
  return classifier({
    base: { ...unrun, layout: base.layout },
    claim: { ...unrun, layout: claim.layout },
    named: NOTHING_NAMED,
    declaring: new Set(),
    changesDependencies: false,
    protect: [],
    source: dispatch.repository?.source ?? [],
  });
}

/** The changed paths by what each edit is. A file is code if it is to any step. */
export function sortChange(brief: Brief, change: Change, ofSteps: Classifier[]): Map<string, Nature> {
  const classifiers = ofSteps.length > 0 ? ofSteps : [byReading(brief, change)];
  function natureOf(path: string, { before, after, behaviour, inSubmodule }: Edit): Nature {
    // What is in neither tree is a submodule whose files stay as they are.
    if (before === undefined && after === undefined) return 'other';
    // A maker can commit in a submodule, so only the assigner's word makes it a mere dependency.
    if (inSubmodule && brief.dispatch.kind === 'chore') return 'build';
    // That a runner reported tests from a file settles what it is, also for the steps that did not see that.
    if (classifiers.some((each) => each.roleOf(path) === 'test')) return 'tests';
    const nature = weightiest(classifiers.map((each) => each.natureOf(path)));
    const isCode = change.base.layout.isCode(path) || change.claim.layout.isCode(path);
    if (nature !== 'code' || !isCode || behaviour === 'different') return nature;
    if (behaviour === 'versions') return 'settings';
    return path.endsWith('.rs') && after?.includes('#[test]') ? 'tests' : 'docs';
  }
  return new Map([...change.edits].map(([path, edit]) => [path, natureOf(path, edit)]));
}

/** What fits each kind that needs no demonstration. A new test may need a dependency, or a line in a build file. */
const FITS: Partial<Record<Kind, Nature[]>> = {
  docs: ['tests', 'docs', 'other'],
  tests: ['build', 'tests', 'docs', 'other'],
  chore: ['settings', 'build', 'tests', 'docs', 'other'],
};

/** What a change is judged as, and on whose word. */
export function kindOf(
  { kind, refactor }: Pick<Dispatch, 'kind' | 'refactor'>,
  diff: Nature,
): Pick<Shown, 'kind' | 'word_of'> {
  if (kind === 'any') {
    if (diff !== 'code') return { kind: diff === 'tests' || diff === 'docs' ? diff : 'chore', word_of: 'diff' };
    return refactor === 'stated' ? { kind: 'refactor', word_of: 'maker' } : { kind: 'fix', word_of: 'diff' };
  }
  return kind && (FITS[kind]?.includes(diff) ?? true)
    ? { kind, word_of: 'assigner' }
    : { kind: 'fix', word_of: 'default' };
}
