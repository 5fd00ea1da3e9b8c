import { codeWith, heredoc, hole, lineComment, quoted, raw } from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

const substitution = hole(/\$\(/, '()', () => forms);
const forms: Form[] = [
  { kind: 'code', open: /\\[^]|<<</ },
  // In arithmetic, `<<` is a shift and `#` gives a base.
  { kind: 'code', open: /\(\((?=[^()\n]{0,200}\)\))/, close: /\)\)/ },
  lineComment(/#(?<![^\s;&|]#)/),
  heredoc(/<<-? ?\\?['"]?[A-Za-z_][\w-]{0,80}(?<!-)['"]?/),
  quoted(/\$'/, /'/),
  raw(/'/, /'/),
  quoted(/"/, /"/, substitution),
];

/** With Bats and shUnit2. */
export const shell: Language = {
  files: /\.(?:(?:ba|z|k)?sh|bats)$/i,
  interpreter: /\b(?:(?:ba|z|k|da)?sh|bats)\b/,
  syntax: codeWith(forms),
  escapeHatches: /\bset -x\b/,
  tests: {
    declaration: /@test +(?:"([^"\n]{1,300})"|'([^'\n]{1,300})')/,
    skip: /(?:skip|startSkipping)(?<=(?:^|[;{])[ \t]{0,200}(?:skip|startSkipping))(?= *(?:$|["';#]))/,
    // Bats fails a test when any command in it fails, and `run` exists to prevent that.
    checks: /^[ \t]+(?!(?:run|true|echo|printf|local|skip|return 0)\b(?!.*\|)|:|\w+=)\S|\[ /,
  },
};
