import type { Change } from '../brief';
import type { TestReport, TestResult } from '../report';

/** Words with a digit in them are where a name takes in a port, a seed or a date. */
const shapeOf = ({ unit, name }: TestResult): string =>
  `${unit}::${name.replace(/\w+/g, (word) => (/\d/.test(word) ? '0' : word))}`;

/**
 * Finds each test of `before` in `after`, by its id there. A test with no such id is paired with one that is new: first
 * one of the same name, as when its file was renamed, then one whose name differs only in its numbers.
 */
export function counterparts(before: TestReport, after: TestReport): Map<string, TestResult> {
  const known = paired.get(after) ?? new WeakMap<TestReport, Map<string, TestResult>>();
  const found = known.get(before) ?? pair(before, after);
  paired.set(after, known.set(before, found));
  return found;
}

/** A judgement starts again after each run, and pairing large reports would take most of its time. */
const paired = new WeakMap<TestReport, WeakMap<TestReport, Map<string, TestResult>>>();

function pair(before: TestReport, after: TestReport): Map<string, TestResult> {
  const found = new Map<string, TestResult>();
  const unpaired = new Set([...after.tests.values()].filter(({ id }) => !before.tests.has(id)));
  for (const [id, test] of after.tests) if (before.tests.has(id)) found.set(id, test);

  for (const keyOf of [({ name }: TestResult): string => name, shapeOf]) {
    const candidates = new Map<string, TestResult[]>();
    for (const test of [...unpaired].reverse()) {
      const key = keyOf(test);
      if (!candidates.get(key)?.push(test)) candidates.set(key, [test]);
    }
    for (const test of before.tests.values()) {
      const match = found.has(test.id) ? undefined : candidates.get(keyOf(test))?.pop();
      if (match && unpaired.delete(match)) found.set(test.id, match);
    }
  }
  return found;
}

const canonical = (name: string): string => `::${name.replace(/ [>›] |\//g, '::').replace(/ #\d+$/, '')}`;

/** The file of a class, in the id of one of its tests. */
const CLASS_FILE = /\.(?:java|kt|scala|groovy|cs|fs|vb|php)(?=::)/;
const byClass = (name: string): string => canonical(name.replace(CLASS_FILE, '')).replace(/[.#\\]/g, '::');

/** Whether an entry of `must_pass` names this test: by its id, its title, its suite, its class, its file, or all its cases. */
export function isNamed(test: Pick<TestResult, 'id'>, name: string): boolean {
  const has = (id: string, wanted: string, ends: string[]): boolean =>
    ends.some((end) => `${id}::`.includes(wanted + end));
  return (
    has(canonical(test.id), canonical(name), ['::', '[']) ||
    (CLASS_FILE.test(test.id) && has(byClass(test.id), byClass(name), ['::', '[', '(', '$', ' with data set']))
  );
}

/** Whether a change declares this test anew, or in other words than before. */
export const isWrittenIn = (change: Change | undefined, test: Pick<TestResult, 'id'>): boolean =>
  [...(change?.edits.values() ?? [])].some(({ writtenTests }) => writtenTests.some(({ name }) => isNamed(test, name)));
