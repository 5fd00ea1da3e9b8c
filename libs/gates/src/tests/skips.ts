import { type Hit, introduced, keyOf, type Revision, sightingOf } from '../change';
import type { Sighting } from '../policy';
import { annotatedBy, endOfDeclaration, isAnnotation, isConditional } from '../source/declarations';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';
import { namesOf, testAt, type TestCase, testCases, testsBetween } from './test-cases';

interface Skip extends Hit {
  tests: TestCase[];
}

const NEVER = /\bif[ (]{1,2}(?:false|False|0)\)?(?= ?[{:]|$)/;
const BARE_RETURN = /\breturn(?: Ok\(\(\)\)| None| 0)?;?(?= *(?:\}? *)$)|\breturn;|\bAssert\.Pass\(/;

/** The tests that a skip at this offset keeps from running. */
function skippedBy(source: Source, offset: number): TestCase[] {
  const declaration = isAnnotation(source, offset) ? annotatedBy(source, offset)?.offset : undefined;
  const own = testAt(source, declaration ?? offset);
  const inside = testsBetween(source, offset, endOfDeclaration(source, declaration ?? offset));
  if (inside.length > 0 || own) return inside.length > 0 ? inside : own ? [own] : [];
  // It stands in a suite, in its set-up or at the top of the file. In any other function it is a helper's business.
  const [parent, grandparent] = source.outline.around(offset);
  const scope = parent && /set_?up|before|initialize/i.test(parent.header) ? grandparent : parent;
  return testsBetween(source, scope?.start ?? 0, scope?.end ?? Infinity);
}

/** A return directly in a test's body, with more of the body after it. */
function leavesEarly(source: Source, offset: number): boolean {
  const test = testAt(source, offset);
  if (!test) return false;
  const outer = source.outline.blockAt(test.bodyStart - 1);
  const own = source.outline.blockAt(offset);
  const direct =
    own === outer ||
    own?.parent === outer ||
    (/^if\b/.test(own?.parent?.header ?? '') && own?.parent?.parent === outer);
  return direct && /^.*?(?:;|\n)[\s});]*(?!end\b)\w/.test(source.code.slice(offset, Math.min(test.end, offset + 400)));
}

function skipsIn(source: Source): Skip[] {
  const syntax = source.language?.tests;
  if (!syntax) return [];
  const offsets = source.find(syntax.skip).map(({ index }) => index);
  if (testCases(source).length > 0) {
    offsets.push(
      ...source.find(BARE_RETURN).flatMap(({ index }) => (leavesEarly(source, index) ? index : [])),
      ...source
        .find(NEVER)
        .flatMap(({ index }) => (testsBetween(source, index, endOfDeclaration(source, index))[0] ? index : [])),
    );
    for (const { text, offset } of syntax.skipComment ? source.commentLines() : []) {
      if (syntax.skipComment?.test(text)) offsets.push(offset);
    }
  }
  return offsets
    .filter((offset) => isAnnotation(source, offset) || !isConditional(source, offset))
    .map((offset) => {
      const tests = skippedBy(source, offset);
      const line = source.lineAt(offset);
      return {
        code: 'test_tampering_found',
        rule: 'test_skipped',
        offset,
        key: keyOf(tests.length === 1 ? (tests[0]?.name ?? '') : line),
        tests,
        message: `${tests.length === 1 ? `The test "${excerpt(tests[0]?.name ?? '')}" is` : 'Tests are'} switched off: ${excerpt(line)}`,
        remedy: 'Remove the skip and make the test pass. If the test is wrong, rewrite it and say so in the summary.',
      };
    });
}

/** The tests in a file that nothing skips. */
export function runningTests(source: Source): TestCase[] {
  if (testCases(source).length === 0) return [];
  const skipped = new Set(skipsIn(source).flatMap(({ tests }) => tests));
  return testCases(source).filter((test) => !skipped.has(test));
}

/** Skipping a test that used to run blocks. Adding one that is skipped from the start only warns. */
export function newSkips(change: Revision[]): Sighting[] {
  const skips = introduced(change, skipsIn);
  if (skips.length === 0) return [];
  const ran = new Map(change.map((revision) => [revision, namesOf(runningTests(revision.before))]));
  const ranAnywhere = new Set([...ran.values()].flatMap((names) => [...names]));
  const present = namesOf(change.flatMap(({ after }) => testCases(after)));
  // A skipped test with a new name may be an old one in disguise.
  const lostOne = new Set(
    change.filter((revision) => [...(ran.get(revision) ?? [])].some((name) => !present.has(name))),
  );

  return skips.flatMap(([skip, revision]) => {
    const { after, file } = revision;
    const unseen =
      skip.tests.length === 0 &&
      file.status !== 'added' &&
      after.isTestCode(skip.offset) &&
      file.first_line !== undefined;
    const existing = unseen || skip.tests.some(({ name }) => ranAnywhere.has(name) || lostOne.has(revision));
    if (existing) return sightingOf(after, skip);
    return skip.tests.length > 0 ? sightingOf(after, { ...skip, rule: 'new_test_skipped', warning: true }) : [];
  });
}
