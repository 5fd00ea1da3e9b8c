import { dirname } from 'node:path/posix';
import { Source } from '@countersign/gates/source/source';
import { namesOf, type TestCase, testCases } from '@countersign/gates/tests/test-cases';
import type { HeldOutcome } from '@countersign/proof/tests/held-tests';
import { isNamed } from '@countersign/proof/tests/identity';
import type { ChangedFile } from '@countersign/repo/changed-file';
import type { Range } from './hunks';

export interface FoundTest {
  file: ChangedFile;
  old: Range;
  /** Empty where no test took its place. */
  now: Range;
}

/** A carriage return by itself ends a line for the gates, and not in a diff. */
const sourceOf = (path: string, text: string): Source => new Source(path, text.replace(/\r(?!\n)/g, ' '));

/** Of the tests with a name that the id holds, the one in the most suites that it holds too. */
function declarationOf(source: Source, id: string): TestCase | undefined {
  const words = new Set(id.match(/[\p{L}\p{N}_]+/gu));
  const fit = ({ start }: TestCase): number =>
    source.outline
      .around(start)
      .flatMap((block) => source.lineAt(block.start).match(/[\p{L}\p{N}_]+/gu) ?? [])
      .reduce((sum, word) => sum + (words.has(word) ? 1 : -1 / 100), 0);
  return testCases(source)
    .filter(({ name }) => isNamed({ id }, name))
    .map((test) => ({ test, end: id.lastIndexOf(test.name) + test.name.length, fit: fit(test) }))
    .sort((a, b) => b.end - a.end || b.fit - a.fit)[0]?.test;
}

/** A test that was renamed as well as rewritten is the new one that stands where it stood. */
function inPlaceOf(old: TestCase, before: Source, after: Source): TestCase | undefined {
  const [olds, nows] = [testCases(before), testCases(after)];
  const [oldNames, newNames] = [namesOf(olds), namesOf(nows)];
  const at = olds.indexOf(old);
  const kept = olds.slice(0, at).findLastIndex(({ name }) => newNames.has(name));
  const anchor = nows.findIndex(({ name }) => name === olds[kept]?.name);
  const following = nows.slice(anchor + 1, anchor + 1 + at - kept);
  return following.some(({ name }) => oldNames.has(name)) ? undefined : following[at - kept - 1];
}

function rangeOf(source: Source, { start, end }: TestCase): Range {
  const { text, lines } = source;
  const depthAt = (offset: number): number => source.lineAt(lines.startAt(offset)).search(/\S/);
  // A declaration may end just before the line that closes it.
  const isClosing = /^\s*(?:[)}]|end\b)/.test(source.lineAt(end)) && depthAt(end) >= depthAt(start);
  const last = isClosing ? end : start + text.slice(start, end).trimEnd().length - 1;
  return { from: lines.numberAt(start) - 1, to: lines.numberAt(last) };
}

/** Finds the old and the new wording of held tests in the changed files. */
export function testFinder(
  files: ChangedFile[],
  isBaseFile: (path: string) => boolean,
): (test: HeldOutcome) => FoundTest | undefined {
  const sources = files.map((file) => ({
    file,
    before: sourceOf(file.old_path ?? file.path, file.before),
    after: sourceOf(file.path, file.after),
  }));
  return ({ id, unit, name, still_runs }) => {
    if (name === undefined) return undefined;
    // A unit that is no file is a package or a binary, and its tests may lie in any file.
    const candidates = sources
      .filter(({ before }) => before.path === unit || !isBaseFile(unit))
      .flatMap((each) => {
        const old = declarationOf(each.before, id);
        return old ? { ...each, old } : [];
      });
    const nearness = ({ path }: Source): number => (unit.endsWith(dirname(path)) ? dirname(path).length : -path.length);
    const [found] = candidates.sort((a, b) => nearness(b.before) - nearness(a.before));
    if (!found) return undefined;
    const { file, before, after, old } = found;
    const namesakes = (source: Source): number => testCases(source).filter((test) => test.name === old.name).length;
    const isGone = !still_runs && namesakes(after) < namesakes(before);
    const now = isGone ? inPlaceOf(old, before, after) : declarationOf(after, id);
    return { file, old: rangeOf(before, old), now: now ? rangeOf(after, now) : { from: 0, to: 0 } };
  };
}
