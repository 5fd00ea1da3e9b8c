import type { Revision } from '../change';
import { annotatedBy, endOfDeclaration } from '../source/declarations';
import { countUpTo } from '../source/lines';
import type { Source } from '../source/source';

export interface TestCase {
  name: string;
  start: number;
  /** Just past the name. */
  bodyStart: number;
  end: number;
}

const cache = new WeakMap<Source, TestCase[]>();

/** The tests that a file declares, in order. */
export function testCases(source: Source): TestCase[] {
  const known = cache.get(source) ?? declared(source);
  cache.set(source, known);
  return known;
}

function declared(source: Source): TestCase[] {
  const tests: TestCase[] = [];
  for (const match of source.find(source.language?.tests.declaration)) {
    const start = match.index;
    const named = match.slice(1).findLast((group) => group !== undefined);
    const { name, offset } = (named === undefined ? annotatedBy(source, start) : { name: named, offset: start }) ?? {};
    if (name === undefined || offset === undefined) continue;
    // No runner collects a function that is declared inside another.
    if (match[0].startsWith('def ') && /^(?:async )?def /.test(source.outline.around(start)[0]?.header ?? '')) continue;
    const bodyStart = named === undefined ? offset + name.length : start + match[0].length;
    // Several annotations, one for each set of arguments, declare one test.
    if (bodyStart <= (tests.at(-1)?.bodyStart ?? 0) + 2) continue;
    tests.push({ name, start, bodyStart, end: endOfDeclaration(source, offset) });
  }
  return tests;
}

/** The innermost test that holds the offset. */
export function testAt(source: Source, offset: number): TestCase | undefined {
  const tests = testCases(source);
  const count = countUpTo(tests, offset, ({ start }) => start);
  return tests.slice(Math.max(0, count - 50), count).findLast(({ end }) => offset < end);
}

/** The first 200 tests that start in a range. */
export function testsBetween(source: Source, from: number, to: number): TestCase[] {
  const tests = testCases(source);
  const first = countUpTo(tests, from - 1, ({ start }) => start);
  return tests.slice(first, first + 200).filter(({ start }) => start < to);
}

export const namesOf = (tests: TestCase[]): Set<string> => new Set(tests.map(({ name }) => name));

const lost = new WeakMap<Revision, TestCase[]>();

/** The tests that a file had and no longer has under the same name. */
export function lostTests(revision: Revision): TestCase[] {
  if (!lost.has(revision)) {
    const kept = namesOf(testCases(revision.after));
    lost.set(
      revision,
      testCases(revision.before).filter(({ name }) => !kept.has(name)),
    );
  }
  return lost.get(revision) ?? [];
}
