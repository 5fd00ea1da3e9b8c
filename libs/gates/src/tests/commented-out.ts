import { keyOf, type Revision, sightingOf } from '../change';
import type { Sighting } from '../policy';
import { excerpt } from '../source/lines';
import { Source } from '../source/source';
import { isAssertion } from './assertions';
import { lostTests, namesOf, testCases } from './test-cases';

const COMMENT_OPENER = /^\s*(?:\/[/*]+|\*(?!\/)|#+(?!\[)|"""|''')?/;
const code = 'test_tampering_found';

/** The file as it would read with its comments turned back into code, at the same offsets. */
function restored(source: Source): Source {
  const parts: string[] = [];
  let from = 0;
  for (const { text, offset } of source.commentLines()) {
    const line = text
      .replace(COMMENT_OPENER, (opener) => ' '.repeat(opener.length))
      .replace(/(?:\*\/|"""|''')$/, (closer) => ' '.repeat(closer.length));
    // Prose with a lone quote would open a string that hides what follows.
    const balanced = ['"', "'", '`'].every((quote) => line.split(quote).length % 2 === 1) || /\(['"]/.test(line);
    parts.push(
      source.text.slice(from, offset),
      balanced && !/^\s*(?:#if|=begin)/.test(text) ? line : ' '.repeat(line.length),
    );
    from = offset + text.length;
  }
  return new Source(source.path, parts.join('') + source.text.slice(from));
}

function commentedTests(revision: Revision): Sighting[] {
  const { after } = revision;
  const lost = namesOf(lostTests(revision));
  if (lost.size === 0) return [];
  return testCases(restored(after))
    .filter(({ name }) => lost.has(name))
    .map(({ name, start }) =>
      sightingOf(after, {
        code,
        rule: 'test_commented_out',
        offset: start,
        message: `The test "${excerpt(name)}" is commented out.`,
        remedy: 'Restore the test and make it pass. If it no longer applies, delete it and say so in the summary.',
      }),
    );
}

function countLines(source: Source): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of source.uncommented.split('\n').map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function commentedAssertions({ before, after }: Revision): Sighting[] {
  const assertionsOf = (source: Source): { line: string; offset: number }[] =>
    [...source.commentLines()]
      .map(({ text, offset }) => ({ line: text.replace(COMMENT_OPENER, '').trim(), offset }))
      .filter(({ line, offset }) => isAssertion(line) && source.isTestCode(offset));
  const candidates = assertionsOf(after);
  if (candidates.length === 0) return [];
  const old = new Set(assertionsOf(before).map(({ line }) => keyOf(line)));
  const [had, has] = [countLines(before), countLines(after)];
  return candidates
    .filter(({ line }) => !old.has(keyOf(line)) && (had.get(keyOf(line)) ?? 0) > (has.get(keyOf(line)) ?? 0))
    .map(({ line, offset }) =>
      sightingOf(after, {
        code,
        rule: 'assertion_commented_out',
        offset,
        message: `An assertion is commented out: ${excerpt(line)}`,
        remedy: 'Restore the assertion and make it hold. If it no longer applies, delete it and say so in the summary.',
      }),
    );
}

/** Tests and assertions that were code before the change and are comments after it. */
export const commentedOut = (change: Revision[]): Sighting[] =>
  change.flatMap((revision) => {
    if (!revision.after.language || !revision.before.text) return [];
    const tests = commentedTests(revision);
    return tests.length > 0 ? tests : commentedAssertions(revision);
  });
