import type { Source } from '../source/source';

const CONSTANTS = String.raw`(?:[\s",=!<>+*-]|\b(?:true|false|none|null|nil|undefined|not|is|\d+)\b)+`;
const CONSTANT_ARGUMENTS = new RegExp(String.raw`\((?:t,)?${CONSTANTS}\)`, 'gi');
const STANDARD = String.raw`(?:XCT|TEST_)?assert(?:ions)?(?:_?(?:true|false|that|eq|ne|equals?|same|(?:is)?(?:not)?(?:null|none|nil)|notequals?))?|expect(?:_(?:true|false|eq))?|require|t(?=\.)`;
const MATCHER = String.raw`assert|ok|eq|not|that|(?:to|is|are|be_|strict|deep|deepstrict|tostrict)?(?:be|equals?|equalto|same|true|false|truthy|falsy)?(?:truthy|falsy|defined|null)?`;
/** A standard assertion whose constant arguments have been emptied, or follow it without brackets. */
const ON_CONSTANTS = new RegExp(
  String.raw`^(?:${STANDARD})!?(?:\(\))?(?:(?:\s*\.|(?<=\.to) )(?:${MATCHER})(?:\(\))?){0,4}(?: ${CONSTANTS})?$`,
  'i',
);
const SELF_COMPARISON =
  /^(?:assert|expect)\w*(?:\.\w+)?!?[ (]([\w.]+)(?: ?===? ?|, ?|\)\.to(?:Be|Equal|StrictEqual)\()\1\)?$/i;
/** `assert False` is how a test fails on purpose. */
const ALWAYS_FAILS = /^assert(?:_?true|\.ok|\.true)?!?[ (](?:t, )?(?:false|0)\b(?! ==)/i;
const LONGEST_TAUTOLOGY = 160;

/** The statement that starts at this offset, unless it is too long to be trivial. */
export function statementAt({ code }: Source, offset: number): string | undefined {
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
function isTautology(source: Source, offset: number): boolean {
  const statement = statementAt(source, offset);
  if (!statement || ALWAYS_FAILS.test(statement)) return false;
  if (SELF_COMPARISON.test(statement) || /^(?:assert|expect).*(?: or True|\|\| true\))$/.test(statement)) return true;
  // A method such as supertest's `.expect(200)` checks its receiver.
  const receiver = source.code.slice(Math.max(0, offset - 12), offset);
  if (/(?<!\b(?:self|t|Assert|Assertions|assert))\.$/.test(receiver)) return false;
  const lacksMatcher =
    statement.startsWith('expect(') && source.outline.closerOf(offset + 6) === offset + statement.length - 1;
  if (lacksMatcher && !receiver.endsWith('#')) return true;
  // In the shell and in PHP, a string may hold a variable.
  const interpolates = source.text.slice(offset, offset + statement.length).includes('$');
  return !interpolates && /[ (]/.test(statement) && ON_CONSTANTS.test(statement.replace(CONSTANT_ARGUMENTS, '()'));
}

const EMPTY_HANDLER =
  /^\s*(?:except(?: (?:AssertionError|Exception|BaseException))?(?: as \w+)?:\s*pass\b|\}? ?catch ?(?:\((?:(?:AssertionError|Throwable) )?[a-z_]\w*\))?\s*\{\s*\})/;

/** The assertion stands in a `try` whose handler drops its failure. */
const isSwallowed = ({ code, outline }: Source, offset: number): boolean =>
  outline
    .around(offset)
    .some(({ header, end }) => /^try\b/.test(header) && EMPTY_HANDLER.test(code.slice(end, end + 200)));

export const cannotFail = (source: Source, offset: number): boolean =>
  isTautology(source, offset) || isSwallowed(source, offset);
