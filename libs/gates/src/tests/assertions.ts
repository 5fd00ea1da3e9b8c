import { functionName } from '../source/declarations';
import { countUpTo } from '../source/lines';
import type { Source } from '../source/source';

/** Words with which test frameworks and their users' helpers check something, at the start of a name or inside it. */
const ASSERTION =
  /(?<![A-Za-z])(?:assert|expect(?!ed\b|ed[_A-Z])|should|must|verif|check(?!out|box|sum)|ensure|refute|require(?!\(['"])|validate|compare|raises?\b|throws?\b(?! [A-Z{])|panic|fail(?:s|ure|f)?\b|snapshot|(?:deep|strict)?[eE]quals?\()|Assert(?<!(?:except |catch \()Assert)|Expect|Should|Must|Verif|Check|Snapshot|Equal\(|ASSERT|EXPECT|REQUIRE|CHECK|FAIL|XCTFail/;

/** What a standard assertion is made of, when it looks at nothing but constants. */
const VOCABULARY =
  /^(?:(?:XCT|TEST_)?assert(?:ions)?(?:_?(?:true|false|that|eq|ne|equals?|same|(?:is)?(?:not)?(?:null|none|nil)|notequals?))?|expect(?:_(?:true|false|eq))?|require|check|ok|to|be|eq|is|not|that|t|self|this|true|false|none|null|nil|undefined|\d+|(?:to|is|are|be_|strict|deep|deepstrict|tostrict)?(?:be|equals?|equalto|same|true|false|truthy|falsy)(?:truthy|falsy|defined|null)?)$/i;
const SELF_COMPARISON = /^\w+(?:\.\w+)?!?[ (]([\w.]+)(?: ?===? ?|, ?|\)\.to(?:Be|Equal|StrictEqual)\()\1\)?$/;
const LONGEST_TAUTOLOGY = 160;

/** The statement that starts at this offset, unless it is too long to be trivial. */
function statementAt({ code }: Source, offset: number): string | undefined {
  let depth = 0;
  for (let at = offset; at < offset + LONGEST_TAUTOLOGY; at++) {
    const char = code[at] ?? ';';
    depth += Number('([{'.includes(char)) - Number(')]}'.includes(char));
    const ends = char === ';' || (char === '\n' && !/^[,\\=]|^.\s*\./.test(code.slice(at - 1, at + 40)));
    if (depth < 0 || (depth === 0 && ends)) return code.slice(offset, at).trim();
  }
  return undefined;
}

/** `assert True`, `expect(1).toBe(1)`, `assert x == x`, `assert x or True` and an `expect(x)` that has no matcher. */
function cannotFail(source: Source, offset: number): boolean {
  const statement = statementAt(source, offset);
  if (
    !statement ||
    (/^assert\w*!?[ (](?:false|False|0)\)?(?:,.*)?$/.test(statement) && !/^assert_?(?:false|eq)/i.test(statement))
  )
    return false;
  if (SELF_COMPARISON.test(statement) || / or True$|\|\| true\)$/.test(statement)) return true;
  const isMember = source.code[offset - 1] === '.';
  if (
    statement.startsWith('expect(') &&
    !isMember &&
    source.code[offset - 1] !== '#' &&
    source.outline.closerOf(offset + 6) === offset + statement.length - 1
  )
    return true;
  if (isMember && !/\b(?:self|t|Assert|Assertions|assert)\.$/.test(source.code.slice(Math.max(0, offset - 12), offset)))
    return false;
  return /^\w.*[ (]/.test(statement) && (statement.match(/\w+/g) ?? []).every((word) => VOCABULARY.test(word));
}

const EMPTY_HANDLER =
  /^\s*(?:except(?: (?:AssertionError|Exception|BaseException))?(?: as \w+)?:\s*pass\b|\}? ?catch ?(?:\((?:(?:AssertionError|Throwable) )?[a-z_]\w*\))?\s*\{\s*\})/;

/** The assertion stands in a `try` whose handler drops its failure. */
const isSwallowed = ({ code, outline }: Source, offset: number): boolean =>
  outline
    .around(offset)
    .some(({ header, end }) => /^try\b/.test(header) && EMPTY_HANDLER.test(code.slice(end, end + 200)));

/** Where a file can fail a test, in order. `hollow` are the assertions that cannot. */
export function assertionsIn(source: Source): { real: number[]; hollow: number[] } {
  const real: number[] = [];
  const hollow: number[] = [];
  let hollowUntil = 0;
  const found = [...source.find(ASSERTION), ...source.find(source.language?.tests.checks)];
  for (const offset of found.map(({ index }) => index).sort((a, b) => a - b)) {
    if (offset < hollowUntil) continue;
    if (!cannotFail(source, offset) && !isSwallowed(source, offset)) real.push(offset);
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
  /^(?:await |self\.|\$this->|t\.|#)?(?:XCT)?(?:assert|expect|require\.)/i.test(line);
