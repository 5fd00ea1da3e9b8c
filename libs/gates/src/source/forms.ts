import type { Form } from './lexer';

export const escape: Form = { kind: 'string', open: /\\[^]/ };

export const lineComment = (open: RegExp): Form => ({ kind: 'comment', open, close: /(?=\n)/ });

export const slashComment = lineComment(/\/\//);
export const blockComment: Form = { kind: 'comment', open: /\/\*/, close: /\*\// };
export const nestingComment: Form = { ...blockComment, inner: () => [nestingComment] };

/** Code that the preprocessor drops is as good as commented out. */
export const disabledBlock: Form = {
  kind: 'comment',
  open: /#if +(?:0|false)\b(?! *\|)/,
  close: /#(?:endif|else|elif)\b/,
};

/** A string in which a backslash escapes. */
export const quoted = (open: RegExp, close: Form['close'], ...holes: Form[]): Form => ({
  kind: 'string',
  open,
  close,
  inner: () => [...holes, escape],
});

/** A string in which a backslash is just a character. */
export const raw = (open: RegExp, close: Form['close'], ...holes: Form[]): Form => ({
  kind: 'string',
  open,
  close,
  inner: () => holes,
});

/** These end with their line at the latest, so that a stray quote hides no more than that. */
export const doubleQuoted = quoted(/"/, /"|(?=\n)/);
export const singleQuoted = quoted(/'/, /'|(?=\n)/);

/** One character in quotes. A Rust lifetime and a C++ digit separator are not. */
export const character: Form = { kind: 'string', open: /'(?<!\b\d\w{0,20}')(?:[^\\'\n]{1,2}|\\.[^'\n]{0,9})'/ };

/** Code inside a string or a tag, up to the bracket that matches its opening one. */
export function hole(open: RegExp, brackets: '{}' | '()', forms: () => Form[]): Form {
  const close = new RegExp(`\\${brackets[1]}`);
  const nested: Form = { kind: 'code', open: new RegExp(`\\${brackets[0]}`), close, inner: () => [...forms(), nested] };
  return { ...nested, open };
}

/** Ends at a line that starts with the last word of its opener. */
export const heredoc = (open: RegExp, afterDelimiter = '$'): Form => ({
  kind: 'string',
  open,
  close: (opener) => String.raw`^[ \t]*${/[\w-]*\w(?=['"]?$)/.exec(opener)?.[0].replace(/^-/, '')}${afterDelimiter}`,
  startsOnNextLine: true,
});

/** Closes a string such as `r##"…"##` with as many hashes as opened it. */
export const hashesAfter =
  (quote: string) =>
  (opener: string): string =>
    quote + opener.replace(/[^#]/g, '');

/** A whole file of code. */
export const codeWith = (forms: Form[]): Form => ({ kind: 'code', open: /^/, inner: () => forms });
