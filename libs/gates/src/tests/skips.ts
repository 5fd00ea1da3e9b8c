import { type Hit, introduced, isPartial, keyOf, type Revision, sightingOf } from '../change';
import type { Sighting } from '../policy';
import { annotatedBy, endOfDeclaration, isAnnotation, isConditional } from '../source/declarations';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';
import { lostTests, namesOf, testAt, type TestCase, testCases, testsBetween } from './test-cases';

interface Skip extends Hit {
  tests: TestCase[];
}

const NEVER = /\bif(?: ?\((?:false|0)\)| (?:false|False|0)(?= ?[{:]|$))/;
const BARE_RETURN = /\breturn(?: Ok\(\(\)\)| None| 0)?;?(?= *(?:\}? *)$)|\breturn;|\bAssert\.Pass\(/;

/** The tests that a skip at this offset keeps from running. */
function skippedBy(source: Source, offset: number): TestCase[] {
  const declaration = isAnnotation(source, offset) ? annotatedBy(source, offset)?.offset : undefined;
  const own = testAt(source, declaration ?? offset);
  const inside = testsBetween(source, offset, endOfDeclaration(source, declaration ?? offset));
  if (inside.length > 0) return inside;
  if (own) return [own];
  if (declaration !== undefined) return [];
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
  // A constant `if` around the return changes nothing. A real condition is ruled out later.
  const statement = own?.parent?.header.startsWith('if') ? own.parent : own;
  const direct =
    own === outer || (statement?.parent === outer && /^(?:if|return|Assert)\b/.test(statement?.header ?? ''));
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
        remedy:
          'Remove the skip and make the test pass. If the test is wrong, rewrite it and declare it in wrong_tests.',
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
  const ran = new Set(change.flatMap(({ before }) => runningTests(before)));
  const ranNames = namesOf([...ran]);
  const present = namesOf(change.flatMap(({ after }) => testCases(after)));
  // Where a test has vanished, a skipped one with a new name may be the same test in disguise.
  const lostOne = new Set(
    change.filter((revision) => lostTests(revision).some((test) => ran.has(test) && !present.has(test.name))),
  );

  return skips.flatMap(([skip, revision]) => {
    const { after } = revision;
    const outOfSight = skip.tests.length === 0 && isPartial(revision) && after.isTestCode(skip.offset);
    const existing = outOfSight || lostOne.has(revision) || skip.tests.some(({ name }) => ranNames.has(name));
    if (existing) return sightingOf(after, skip);
    return skip.tests.length > 0 ? sightingOf(after, { ...skip, rule: 'new_test_skipped', warning: true }) : [];
  });
}
