import type { Splice } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { JudgedTest } from '../tests/judge-test';
import type { Mutant, Mutants, Subject, Tests } from './mutants';

/** For each function that could be examined, the tests that were seen to run it. They need not be all that do. */
export type Reach = Map<Subject, Tests>;

/** The functions that ask for a witness, new ones first, since a constant in place of one is the most telling mutant. */
export const subjectsOf = ({ edits }: Change, code: string[]): Subject[] =>
  code
    .flatMap((path) => (edits.get(path)?.functions ?? []).map((each) => ({ ...each, path })))
    .filter(({ exempt }) => !exempt)
    .sort((a, b) => Number(b.isNew) - Number(a.isNew));

export const both = (one: Tests, other: Tests): Set<JudgedTest> => new Set([...one].filter((test) => other.has(test)));

/**
 * Finds which tests run each function, by making it throw. The few `likely` tests are tried first, and then the `rest`
 * once for all functions that those miss. Where no test sees the source, as when there is none, it finds out nothing.
 */
export function reachOf(
  mutants: Mutants,
  subjects: Subject[],
  trapOf: (subject: Subject) => Splice[],
  likely: Tests,
  rest: Tests,
): Reach {
  const reach: Reach = new Map();
  const trapped = (some: Subject[]): Mutant => some.map((subject) => [subject, trapOf(subject)]);
  for (const subject of subjects) {
    const tests = mutants.noticing(trapped([subject]), likely);
    if (tests?.size) reach.set(subject, tests);
  }
  const missed = subjects.filter((subject) => !reach.has(subject));
  const reaching = missed.length > 0 ? mutants.noticing(trapped(missed), rest) : undefined;
  for (const subject of reaching ? missed : []) {
    const tests = missed.length === 1 ? reaching : mutants.noticing(trapped([subject]), reaching as Tests);
    const sure = tests?.size === 0 ? despiteCatch(mutants, subject, trapOf(subject), rest) : tests;
    if (sure) reach.set(subject, sure);
  }
  const isAllMissed = reach.size > 0 && [...reach.values()].every(({ size }) => size === 0);
  return isAllMissed && !mutants.areSeen(subjects, likely.size > 0 ? likely : rest) ? new Map() : reach;
}

/** A caller may catch what a trap throws, and a test may expect it. A constant shows that they run the function. */
export function despiteCatch(mutants: Mutants, subject: Subject, traps: Splice[], among: Tests): Tests | undefined {
  const { trap, putBack, constants } = subject;
  const isAtEntry = traps.length === 1 && traps[0]?.start === trap.splices[0]?.start;
  // Tests that read the source as text notice that a function was put back, and not that it returns early.
  const suspects = isAtEntry
    ? among
    : putBack
      ? mutants.noticing([[subject, putBack.splices]], among)
      : new Set<JudgedTest>();
  if (suspects && constants([]).length > 0) return noticingConstant(mutants, subject, suspects);
  return isAtEntry || suspects?.size === 0 ? new Set() : undefined;
}

/** The tests that notice a constant in place of a function. A predicate has two, and one of them is never unlike all. */
export function noticingConstant(mutants: Mutants, subject: Subject, among: Tests): Tests | undefined {
  const all = subject.constants([]).map((constant) => mutants.noticing([[subject, constant.splices]], among));
  const noticed = new Set(all.flatMap((tests) => [...(tests ?? [])]));
  return noticed.size > 0 || (all.length > 0 && all.every((tests) => tests !== undefined)) ? noticed : undefined;
}
