import { functionName } from '../source/declarations';
import { countUpTo } from '../source/lines';
import type { Source } from '../source/source';
import { cannotFail, statementAt } from './tautologies';

/** Words with which test frameworks and their users' helpers check something, at the start of a name or inside it. */
const ASSERTION =
  /(?<![A-Za-z])(?:assert|expect(?!ed\b|ed[_A-Z])|should|must|verif|check(?!out|box|sum)|ensure|refute|require(?!\(['"])|validate|compare|raises?\b|throws?\b(?! [A-Z{])|panic|fail(?:s|ure|f)?\b|snapshot|(?:deep|strict)?[eE]quals?\()|Assert(?<!(?:except |catch \()Assert)|Expect|Should|Must|Verif|Check|Snapshot|Equal\(|ASSERT|EXPECT|REQUIRE|CHECK|FAIL|XCTFail/;

/** Where a file can fail a test, in order. `hollow` are the assertions that cannot. */
export function assertionsIn(source: Source): { real: number[]; hollow: number[] } {
  const real: number[] = [];
  const hollow: number[] = [];
  let hollowUntil = 0;
  const found = [...source.find(ASSERTION), ...source.find(source.language?.tests.checks)];
  for (const offset of found.map(({ index }) => index).sort((a, b) => a - b)) {
    if (offset < hollowUntil) continue;
    if (!cannotFail(source, offset)) real.push(offset);
    else {
      hollow.push(offset);
      hollowUntil = offset + (statementAt(source, offset)?.length ?? 0);
    }
  }
  return { real, hollow };
}

export const anyBetween = (sorted: number[], from: number, to: number): boolean =>
  (sorted[countUpTo(sorted, from - 1, (offset) => offset)] ?? Infinity) < to;

/** The functions of a file that hold one of these offsets. */
export function functionsAround(source: Source, offsets: number[]): Set<string> {
  const blocks = new Set(
    offsets.flatMap((offset) => [source.outline.blockAt(offset) ?? [], source.outline.around(offset)].flat()),
  );
  const declarations = [...blocks].filter(({ header }) => /\b(?:def|fn|fun|func|function) |=>|\w \w+\(/.test(header));
  return new Set(declarations.flatMap(({ header }) => functionName(header) || []));
}

export const isAssertion = (line: string): boolean =>
  /^(?:await |self\.|\$this->|t\.|#)?(?:XCT)?(?:assert|expect|require\.)(?!\w*:|ed|ing|ions? )/i.test(line);
