import { anyOf } from '../patterns';
import { blockComment, codeWith, doubleQuoted, hole, quoted, raw, singleQuoted, slashComment } from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

/** What can come before an operand. There `/` starts a regular expression and `<` a tag; elsewhere both are operators. */
const BEFORE_OPERAND = String.raw`(?:^|[(,=:[&|?{;*%~^]|=>|[^\w)\]]!|[^+]\+|\b(?:return|typeof|case|default|yield|await|else|in|of))[ \t]{0,200}`;

const regularExpression = quoted(
  new RegExp(String.raw`/(?<=${BEFORE_OPERAND}/)`),
  /\/|(?=\n)/,
  quoted(/\[/, /\]|(?=\n)/),
);

const formsOf = (all: () => Form[]): Form[] => [
  slashComment,
  blockComment,
  doubleQuoted,
  singleQuoted,
  quoted(/`/, /`/, hole(/\$\{/, '{}', all)),
  regularExpression,
];

export const plain: Form[] = formsOf(() => plain);

const expression = hole(/\{/, '{}', () => withJsx);
const typeArguments: Form = { kind: 'code', open: /</, close: /(?<!=)>/, inner: () => [typeArguments] };
const children: Form = { kind: 'text', open: /(?<=>)/, close: /(?=<\/)/, inner: () => [expression, element] };
const element: Form = {
  kind: 'code',
  open: /<(?=[A-Za-z_$>])/,
  close: /\/>|<\/[^<>]*>?/,
  inner: () => [
    slashComment,
    blockComment,
    raw(/"/, /"/),
    raw(/'/, /'/),
    expression,
    typeArguments,
    { kind: 'code', open: />/, close: /(?=<\/)/, inner: () => [children] },
  ],
};
/** `<T,>`, `<T extends U>` and `<T>(value: T)` open a generic function instead. */
const TAG = String.raw`(?=[A-Za-z_$>])(?!(?:const )?\w+(?:,| extends | = )|[A-Z]\w*>\((?:\)|\s*(?:\.\.\.)?\w+\??[:,]|\{|\w+\) =>))`;
const withJsx: Form[] = [...formsOf(() => withJsx), { ...element, open: new RegExp(`<(?<=${BEFORE_OPERAND}<)${TAG}`) }];

const RUNNER = String.raw`(?<![\w$.])(?:(?:t|Deno)\.)?(?:it|test|specify|describe|context|suite)(?:\s{0,40}\.\w{1,20}){0,2}?`;
const modifier = (names: string): string =>
  String.raw`${RUNNER}\s{0,40}(?:\.(?:${names})\b|\[['"\x60](?:${names})['"\x60]\])`;
const option = (names: string): string =>
  String.raw`${RUNNER}\(\s{0,40}(?:['"\x60].{0,300}?['"\x60],\s{0,40})?\{[^{}]{0,200}?\b(?:${names})['"]?: *(?:true|1|['"\x60][^'"\x60\n]{1,200}['"\x60])\s{0,40}[,}]`;

const shared: Omit<Language, 'files' | 'syntax'> = {
  debuggers: /(?<![\w$.])debugger(?= *(?:;|\}|$))|\b(?:page|cy)\.pause\(\)/,
  escapeHatches: /\bas any\b/,
  shownText:
    /\s(?:placeholder|title|alt|label|aria-label)=\{?["'](?=[^"'\n]{0,200}?(?:[A-Z][a-z]|[a-z] [a-z]|[^\0-\u024f]))/,
  tests: {
    declaration:
      /(?<![\w$.])(?:(?:t|Deno)\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|concurrent|serial|sequential|fails|failing|fixme|(?:each|for|skipIf|runIf)\([^]{0,1000}?\)(?=\(\s*['"`]))){0,3}\(\s{0,40}(?:'((?:[^'\\\n]|\\.){0,300})'|"((?:[^"\\\n]|\\.){0,300})"|`([^`\n]{0,300})`|([\w.]{1,60})(?=,\s{0,40}(?:async\b|function\b|\([^()]{0,60}\) =>)))/,
    skip: anyOf([
      String.raw`${modifier('skip|todo|fixme|fails|failing|fail|ignore')}(?=\.\w|\(\s{0,40}(?:['"\x60)]|true\b|async\b|function\b|\(\) =>|[\w.]{1,60},\s{0,40}(?:async\b|function\b|\())| *;)`,
      String.raw`${RUNNER}\.(?:skipIf\((?:true|1)\)|runIf\((?:false|0)\))`,
      option('skip|todo|ignore|fails'),
      /(?<![\w$.])x(?:it|test|describe|context|specify)(?=\(|\.each)/,
      /(?<![\w$.])(?:(?:this|t|ctx|context)\.(?:skip|todo)|skip|pending)\((?=\)|true\b|['"`])/,
    ]),
    focus: anyOf([
      String.raw`${modifier('only')}(?=[(.])`,
      option('only'),
      /(?<![\w$.])f(?:it|describe)(?=\(\s{0,40}['"`]|\.each)/,
    ]),
    checks:
      /\bt\.(?!log|diagnostic|end\b|pass\b|after|before|teardown|mock|comment)\w|\b(?:done|reject)(?!\(\))\b(?!\)? ?(?:=>|\{))|\b(?:get|find)(?:All)?By[A-Z]|\bwaitFor|\bcy\.|\bsatisfies\b|\w(?<!function|async)\(t[,)]|(?<![\w.])(?:ok|is|eq|same|match|rejects)\(/,
  },
};

/** JSX is read wherever it may stand. In a .ts file, `<T>value` is a cast. */
export const javascript: Language = {
  ...shared,
  files: /\.(?:[cm]?js|[jt]sx)$/i,
  interpreter: /\b(?:node|deno|bun|tsx)\b/,
  syntax: codeWith(withJsx),
};

export const typescript: Language = { ...shared, files: /\.[cm]?ts$/i, syntax: codeWith(plain), shownText: undefined };
