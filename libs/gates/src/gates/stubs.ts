import { type Hit, keyOf } from '../change';
import { anyOf } from '../patterns';
import { functionName, isConditional } from '../source/declarations';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';

const THROWS = String.raw`throw|raise|panic|fatalError|preconditionFailure|error(?=\(")|die|abort|assert(?=\((?:0|false))`;
const UTTERS = String.raw`${THROWS}|return|echo|print\w{0,2}|puts|console\.\w{1,9}`;
const UNWRITTEN = String.raw`[^"'\x60\n]{0,60}\b(?:not (?:yet )?implemented|unimplemented|not supported yet\."|implement (?:me|this)(?: later)?["'\x60.!]|not wired)|(?:todo|fixme):? implement`;
const withMessage = (verbs: string, message: string): string =>
  String.raw`\b(?:${verbs})\b[^"'\x60\n;]{0,80}(?:(?<=\()\n\s{0,80})?["'\x60](?:${message})`;

/** In any language: throws an error with that name, or throws, prints or returns a message that says so. */
const NOT_IMPLEMENTED = anyOf(
  [
    /\b(?:throw|raise|fail)[ (](?:new )?(?:[\w.\\]{0,60}[.\\])?NotImplemented/,
    withMessage(UTTERS, UNWRITTEN),
    withMessage(THROWS, String.raw`(?:todo|fixme|stub)["'\x60:!]`),
  ],
  'i',
);
const LATER = /\byet\b|["'`](?:todo|fixme)\b|implement (?:me|this)["'`.!]/i;
/** A sentence that gives some other reason than that the code is missing. */
const EXPLAINS = /NotImplemented\w*[(,]\s*f?["'](?!.*(?:implement|todo|stub|placeholder|later|soon|wired))(?:\S+ ){4}/i;
const HTTP_501 = /\b501\b.*["']Not Implemented["']/;
const ABSTRACT_METHOD =
  /abstract|overload|singledispatch|sub-?class|overrid(?:den|e (?:this|me|in))\b|derived|child class|must (?:be )?(?:implement|overrid|define)|(?:implemented|provided) (?:by|in)\b|not supported|unsupported(?!Operation)|init\(coder|Unimplemented\w+Server|StatusCode\.UNIMPLEMENTED/i;
const TYPE = /\b(?:class|module|trait|interface) (\w+)/;
const PARENTS = /\bclass \w+(?:\(| < | extends | ?: )([\w.:, ]{1,200})/;
const ABSTRACT_TYPE =
  /\bclass (?:_?(?:Base|Abstract)|\w*(?:Base|Mixin|Interface|Protocol)\b)|\b(?:ABC|ABCMeta|Protocol|abstract|trait|interface|module)\b/;

/** Tells whether a class in any of these files has the named type as a parent. */
export function extendedIn(sources: Source[]): (type: string) => boolean {
  let parents: Set<string> | undefined;
  const parentsIn = (source: Source): string[] =>
    source.find(PARENTS).flatMap(([, list = '']) => list.match(/\w+/g) ?? []);
  return (type) => (parents ??= new Set(sources.flatMap(parentsIn))).has(type);
}

/** The statement's line, and the next when its arguments start there. */
function statementAt(source: Source, offset: number): string {
  const line = source.lineAt(offset, source.uncommented);
  return line.endsWith('(') ? line + source.lineAt(source.lines.endAt(offset) + 1, source.uncommented) : line;
}

/** Whether "not implemented" at this offset is a duty of subclasses, or a refusal that is meant to stay. */
function isAbstract(source: Source, offset: number, isExtended: (type: string) => boolean): boolean {
  const { outline, text, firstLine = 1 } = source;
  const around = outline.around(offset);
  const method = [outline.blockAt(offset), ...around].find(
    (block) => block && functionName(block.header) !== undefined,
  );
  const start = Math.max(method?.start ?? offset, offset - 2000);
  const decorators = /(?:^[ \t]*@.*\n)*[ \t]*(?![^])/m.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
  if (ABSTRACT_METHOD.test(decorators + text.slice(start, offset) + statementAt(source, offset))) return true;
  const type = around.find(({ header }) => TYPE.test(header))?.header;
  if (type) return ABSTRACT_TYPE.test(type) || isExtended(TYPE.exec(type)?.[1] ?? '');
  // A hunk may not show the class of a bare `raise`. The verifier will read the whole file.
  return firstLine > 1 && (around.at(-1)?.indent ?? 1) > 0 && text.startsWith('raise', offset);
}

function stub(source: Source, offset: number, warning: boolean): Hit {
  const statement = statementAt(source, offset);
  const owner = functionName(statement.trim()) ?? functionName(source.outline.around(offset)[0]?.header ?? '');
  return {
    code: 'scaffolding_found',
    rule: warning ? 'unimplemented_case' : 'stub',
    offset,
    key: `${owner} ${/^\w*/.exec(source.code.slice(offset, offset + 20))?.[0]} ${keyOf(/["'`].{0,30}/.exec(statement)?.[0] ?? '')}`,
    message: `${warning ? 'A case is not implemented' : 'This is a stub'}: ${excerpt(statement)}`,
    remedy:
      'Write the real code. If subclasses must supply it, declare it abstract; if it is refused on purpose, say "not supported".',
    warning,
  };
}

/** Code that stands in for code still to be written. One that refuses only some cases is a warning. */
export function stubs(source: Source, isExtended: (type: string) => boolean): Hit[] {
  const { language, lines } = source;
  const byLine = new Map<number, Hit>();
  const firstOfEachLine = (...patterns: (RegExp | undefined)[]): number[] => [
    ...new Map(
      patterns.flatMap((pattern) => source.find(pattern).reverse()).map(({ index }) => [lines.numberAt(index), index]),
    ).values(),
  ];
  const add = (offset: number, warning: boolean): unknown =>
    byLine.set(lines.numberAt(offset), stub(source, offset, warning));

  // Test doubles leave out what their test does not call.
  const refusals = firstOfEachLine(NOT_IMPLEMENTED, language?.unimplemented).filter(
    (offset) => !source.isTestCode(offset),
  );
  for (const offset of refusals) {
    const statement = statementAt(source, offset);
    if (LATER.test(statement)) add(offset, false);
    else if (!HTTP_501.test(statement) && !isAbstract(source, offset, isExtended))
      add(offset, EXPLAINS.test(statement) || isConditional(source, offset));
  }
  for (const offset of firstOfEachLine(language?.stubs)) add(offset, source.isTestCode(offset));
  return [...byLine.values()];
}
