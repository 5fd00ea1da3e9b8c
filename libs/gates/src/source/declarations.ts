import type { Source } from './source';

export interface Declaration {
  name: string;
  /** Where the name stands, past any annotations. */
  offset: number;
}

const ANNOTATION = /\s{0,400}(?:@[\w.:]{1,200}(?<paren>\()?|#?(?<bracket>\[)|#(?:if|el|endif).*)/y;
const NAME =
  /^[^(){};=]{0,200}?(?:\b(?:class|object|struct|mod) +(?<type>\w+)|`(?<quoted>[^`\n]+)`|(?<![\p{L}\w])(?<plain>[\p{L}\w]+)(?:<[^()]{0,100}>)? ?\()/du;
const MOST_ANNOTATIONS = 100;

export const isAnnotation = (source: Source, offset: number): boolean =>
  /^(?:@|#?\[)/.test(source.code.slice(offset, offset + 2));

/** The function or type that the annotation at this offset belongs to. */
export function annotatedBy(source: Source, annotation: number): Declaration | undefined {
  let at = annotation;
  for (let count = 0; count < MOST_ANNOTATIONS; count++) {
    ANNOTATION.lastIndex = at;
    const match = ANNOTATION.exec(source.code);
    if (!match) break;
    at = ANNOTATION.lastIndex;
    if (match.groups?.paren ?? match.groups?.bracket) at = (source.outline.closerOf(at - 1) ?? at) + 1;
  }
  const match = NAME.exec(source.uncommented.slice(at, at + 400));
  const { type, quoted, plain } = match?.groups ?? {};
  const name = type ?? quoted ?? plain;
  return match && name ? { name, offset: at + match[0].lastIndexOf(name) } : undefined;
}

/** Where what is declared at this offset ends: by its indentation or by its brackets, whichever reaches further. */
export function endOfDeclaration(source: Source, offset: number): number {
  const { code, outline } = source;
  const end = outline.blockAt(offset)?.end ?? code.length;
  const bracket = /[({\n]/.exec(code.slice(offset, offset + 300));
  const closer = bracket && outline.closerOf(offset + bracket.index);
  if (!closer) return end;
  const brace = /^\)(?:[\w ,.]{0,100})\s{0,100}\{/.exec(code.slice(closer, closer + 210));
  return Math.max(end, (brace && outline.closerOf(closer + brace[0].length - 1)) ?? closer);
}

const FUNCTION =
  /\b(?:def|fn|fun|func|function)\b[ *]{0,3}(?:\([^()]*\) ?(?=\w+\())?(?:self\.)?(?<keyword>\w*)|\b(?<arrow>\w+)(?:: [^=]+)? = (?:async )?(?:\(.*\)(?:: [^=]+)?|\w+) =>|^(?!.*\b(?:if|for|foreach|while|switch|catch|when|match|with|case|except|elif|unless|return|new|class)\b[ (])[\w<>[\],.?*&:@ ]*?\b(?<typed>\w+) ?\((?!")[^;]*$/;

/** The name of the function that a line declares, which is empty for an anonymous one. */
export function functionName(header: string): string | undefined {
  const { keyword, arrow, typed } = FUNCTION.exec(header)?.groups ?? {};
  return keyword ?? arrow ?? typed;
}

const CONDITION =
  /(?<![.\w])(?:if|else|elif|elsif|unless|case|when|default(?= ?(?::|->))|switch|match|catch|except|rescue|guard|select)\b/;
const ALWAYS_TRUE =
  /\bif[ (]{1,2}(?:true|True|1|!false|not False|1 ===? 1)\b\)?(?=\s*(?:$|[{:;\w]))(?! (?:and|in|is)\b)/g;
const SHORT_CIRCUIT = /&&|\|\||\?[?:]| \? | (?:or|and) /;

const hasCondition = (code: string): boolean => CONDITION.test(code.replace(ALWAYS_TRUE, ''));

/** Whether the statement at this offset runs only in some cases: under a condition, or after an earlier way out. */
export function isConditional(source: Source, offset: number): boolean {
  const { code, lines, outline } = source;
  const own = outline.blockAt(offset);
  const lead = code.slice(Math.max(own?.start ?? 0, offset - 300), offset).replace(/^.*\b(?:def|fn|fun|func) \w+/, '');
  const tail = code.slice(offset, Math.min(lines.endAt(offset), offset + 300));
  if (hasCondition(lead) || SHORT_CIRCUIT.test(lead) || /\s(?:if|unless) /.test(tail.replace(ALWAYS_TRUE, '')))
    return true;
  for (const { header, start, parent } of outline.around(offset)) {
    // The arm of a `match` and a condition that holds a callback both look like functions.
    if (/\bmatch .*\{$/.test(parent?.header ?? '')) return true;
    const isFunction = functionName(header) !== undefined && !/^(?:\} else )?if\b/.test(header);
    if (!isFunction && (hasCondition(header) || /(?:&&|\|\|) \{$/.test(header))) return true;
    if (isFunction || /(?:=> \{|\bdo)$/.test(header))
      return /\breturn\b/.test(code.slice(Math.max(start, offset - 2000), own?.start));
  }
  return false;
}
