import { blockComment, codeWith, heredoc, quoted, raw } from '../source/forms';
import type { Language } from './languages';

/** With PHPUnit and Pest. */
export const php: Language = {
  files: /\.(?:php|phtml)$/i,
  interpreter: /\bphp/,
  syntax: codeWith([
    // The page around the code. A hunk has no opening tag, so a file is taken for code unless it starts with markup.
    raw(/\?>|(?<![^])<(?=[!a-z])/, /<\?/),
    { kind: 'comment', open: /\/\/|#(?!\[)/, close: /(?=\n|\?>)/ },
    // In a doc comment, `@test` declares a test.
    { ...blockComment, inner: () => [{ kind: 'code', open: /@test\b/ }] },
    heredoc(/<<< ?['"]?\w{1,80}['"]?/, String.raw`\b`),
    quoted(/"/, /"/),
    quoted(/'/, /'/),
  ]),
  debuggers: /(?<![\w$>:]|function )(?:dd|var_dump(?<!ob_start\(\);\s{0,40}\\?var_dump)|xdebug_break)\(/,
  tests: {
    declaration:
      /\bfunction (test\w+) ?\(|#\[Test\]|@test\b|(?<![\w$>:])(?:it|test)\((?:'([^'\n]{1,300})'|"([^"\n]{1,300})")/,
    skip: /\bmarkTest(?:Skipped|Incomplete)\(|\)->(?:skip|todo)\((?=\)|['"]|true\b)/,
    focus: /\)->only\(\);/,
  },
};
