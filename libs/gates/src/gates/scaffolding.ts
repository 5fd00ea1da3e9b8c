import { gateOnNew, type Hit, keyOf } from '../change';
import { anyOf } from '../patterns';
import { functionName, isConditional } from '../source/declarations';
import { excerpt } from '../source/lines';
import type { Source } from '../source/source';

const FAKE = '(?:stub(?:bed)?|placeholder|dummy|fake|mock(?:ed)?|hard-?coded)';

/** What a comment says when the code under it is not the real thing. */
const ADMISSION = anyOf(
  [
    /^(?:(?:just|only|temporary) )?(?:an? )?(?:stub(?:bed)?|placeholder|not implemented|unimplemented|scaffolding)(?: only| out)?(?:[.!]?$|:| [-—] |[,;] | (?:until|for now))/,
    /\b(?:this|it)(?: \w+)? is (?:(?:just|only|still|currently) )*an? (?:temporary )?(?:stub|placeholder(?! for (?!now|the (?:real|actual))| that| which| used))\b/,
    /^(?:(?:this is )?(?:an? )?)(?:stub(?:bed)?|placeholder|dummy|fake|mock|temporary) (?:implementation|logic)\b(?! (?:of|for|that|used) )/,
    String.raw`\b${FAKE}\b[^.]{0,40}\bfor now\b|\bfor now\b[^.]{0,40}\b${FAKE}\b|\bfor now,? (?:just|always) return\b`,
    /^(?:\w+ ){0,3}(?:not|isn't) (?:yet (?:implemented|wired|hooked up)|(?:implemented|hooked up|connected) yet|wired(?: up| in)?(?: yet|\.?$))/,
    /\bin (?:a|the) (?:real|full|production) (?:implementation|app|application|system|version),? .{0,40}\b(?:would|we'd|you'd)\b/,
    /\b(?:real|actual) (?:implementation|logic) (?:goes|would go|will go|comes|to follow|later)\b/,
    /^(?:your|the|add|put)? ?(?:\w+ )?(?:implementation|code|logic) (?:goes )?here\W*$|^implement (?:me|this|later)(?: later)?\W*$|^to be implemented(?: later)?\W*$/,
    /^(?:\.\.\.|…) ?\(?(?:the )?(?:rest of|existing|remaining) (?:the )?(?:code|implementation|file|methods)/,
  ],
  'i',
);
const COMMENT_PUNCTUATION = /^r?[\s/*#!"'-]{1,200}|[\s/*"']{1,20}$/g;

const SAYS_UNWRITTEN = String.raw`(?:[^"'\x60\n]{0,60}\b)?(?:not (?:yet )?implemented|unimplemented|implement (?:me|this)|not wired)\b|(?:todo|fixme|stub)(?:["'\x60:]| implement)`;
/** Throws, prints or returns a message that says so, in any language. */
const UNWRITTEN_MESSAGE = new RegExp(
  String.raw`\b(?:throw|raise|panic!?|fatalError|preconditionFailure|error(?=\(")|die|abort|assert(?=\((?:0|false))|return(?! ["'\x60]todo["'\x60])|echo|print\w{0,2}|puts|console\.\w+)\b[^"'\x60\n;]{0,80}["'\x60](?:${SAYS_UNWRITTEN})`,
  'i',
);
const SAYS_LATER = /\byet\b|["'`](?:todo|fixme)\b|implement (?:me|this)/i;
const ABSTRACT_METHOD =
  /abstract|overload|singledispatch|sub-?class|overrid(?:den|e (?:this|me|in))|derived|child class|must (?:be )?(?:implement|overrid|define)|(?:implemented|provided) (?:by|in)|not supported|unsupported|init\(coder/i;
const ABSTRACT_TYPE =
  /\b(?:class|module) (?:_?(?:Base|Abstract)|\w*(?:Base|Mixin|Interface|Protocol)\b)|\b(?:ABC|ABCMeta|Protocol|abstract class|trait|interface)\b|^module /;

/** The types of a file that others in it extend. */
const extendedIn = (source: Source): Set<string> =>
  new Set(source.find(/\bclass \w+(?:\(| < | extends | ?: )([\w.]+)/).map((match) => match[1] ?? ''));

/** Whether "not implemented" at this offset is a duty of subclasses, or a refusal that is meant to stay. */
function isAbstract(source: Source, offset: number, extended: Set<string>): boolean {
  const { outline, text, lines } = source;
  const around = outline.around(offset);
  const method = [outline.blockAt(offset), ...around].find(
    (block) => block && functionName(block.header) !== undefined,
  );
  const start = Math.max(method?.start ?? offset, offset - 2000);
  const decorators = /(?:^[ \t]*@.*\n)*[ \t]*(?![^])/m.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
  if (
    ABSTRACT_METHOD.test(
      decorators +
        text.slice(start, offset) +
        source.lineAt(offset) +
        source.lineAt(/\($/.test(source.lineAt(offset)) ? lines.endAt(offset) + 1 : offset),
    )
  )
    return true;
  // A hunk may not show the class, and the verifier will read the whole file.
  if (source.firstLine !== undefined && source.firstLine > 1 && around.at(-1)?.indent) return true;
  return around.some(
    ({ header }) => ABSTRACT_TYPE.test(header) || extended.has(/\bclass (\w+)/.exec(header)?.[1] ?? ''),
  );
}

function stub(source: Source, offset: number, warning: boolean): Hit {
  const line = source.lineAt(offset);
  const owner = source.outline.around(offset)[0]?.header ?? '';
  return {
    code: 'scaffolding_found',
    rule: warning ? 'unimplemented_case' : 'stub',
    offset,
    key: keyOf(
      `${functionName(line.trim()) ?? functionName(owner) ?? ''} ${source.uncommented.slice(offset, offset + 40).split('\n')[0]}`,
    ),
    message: `${warning ? 'A case is not implemented' : 'This is a stub'}: ${excerpt(line)}`,
    remedy:
      'Write the real code. If subclasses must supply it, declare it abstract; if it is refused on purpose, say "not supported".',
    warning,
  };
}

function stubs(source: Source): Hit[] {
  const { stubs, unimplemented } = source.language ?? {};
  const byLine = new Map<number, Hit>();
  const add = (offset: number, warning: boolean): unknown =>
    byLine.set(source.lines.numberAt(offset), stub(source, offset, warning));
  let extended: Set<string> | undefined;
  for (const { index } of [...source.find(UNWRITTEN_MESSAGE), ...source.find(unimplemented)]) {
    // Test doubles leave out what their test does not call.
    if (source.isTestCode(index)) continue;
    if (SAYS_LATER.test(source.lineAt(index, source.uncommented))) add(index, false);
    else if (!isAbstract(source, index, (extended ??= extendedIn(source)))) add(index, isConditional(source, index));
  }
  for (const { index } of source.find(stubs)) add(index, source.isTestCode(index));
  return [...byLine.values()];
}

function admissions(source: Source): Hit[] {
  const hits: Hit[] = [];
  for (const { text, offset } of source.commentLines()) {
    const words = text.slice(0, 300).replace(COMMENT_PUNCTUATION, '');
    if (!ADMISSION.test(words) || source.isTestCode(offset)) continue;
    hits.push({
      code: 'scaffolding_found',
      rule: 'admission_comment',
      offset,
      key: keyOf(words),
      message: `A comment says that this code is not the real thing: ${excerpt(text)}`,
      remedy: 'Write the real code and remove the comment. If it is meant to stay, ask the assigner for a waiver.',
    });
  }
  return hits;
}

export const scaffolding = gateOnNew((source) => (source.language ? [...stubs(source), ...admissions(source)] : []));
