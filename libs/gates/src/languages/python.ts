import { anyOf } from '../patterns';
import { codeWith, doubleQuoted, lineComment, quoted, singleQuoted } from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

const tripleQuoted = (quotes: string): Form[] => {
  const string = quoted(new RegExp(quotes), new RegExp(quotes));
  // A string that is a statement of its own, rather than an argument or an operand, is a docstring.
  const open = new RegExp(
    String.raw`[rRuU]?${quotes}(?<=^[ \t]{0,200}[rRuU]?${quotes})(?<![(,=[{+%\\]\s{0,200}[rRuU]?${quotes})`,
  );
  return [{ ...string, kind: 'comment', open, inner: () => [{ kind: 'comment', open: /\\[^]/ }] }, string];
};

const MARK = String.raw`(?:@|\bpytestmark *= *\[?\s{0,40}|\bmarks *= *\[?)(?:\w{1,40}\.){0,2}`;
const ALWAYS = String.raw`\(\s{0,40}(?:condition *= *)?(?:True|1|not False|1 == 1|["']True["'])\s{0,40}[,)]`;

export const python: Language = {
  files: /\.py[iw]?$/i,
  interpreter: /\bpython/,
  syntax: codeWith([lineComment(/#/), ...tripleQuoted('"""'), ...tripleQuoted("'''"), doubleQuoted, singleQuoted]),
  debuggers:
    /(?<![\w.]|def )(?:breakpoint|set_trace)\(\)|\b(?:i?pdb|pudb|pytest|__import__\(.i?pdb.\))\.set_trace\(|\bIPython\.embed\(/,
  tests: {
    declaration: /\bdef (?<!fixture(?:\(.{0,200}\))?\s{1,80}(?:async )?def )(test[^\s(]{0,200}) ?\(/,
    skip: anyOf([
      String.raw`${MARK}(?:skip|expectedFailure)\b`,
      String.raw`${MARK}(?:skip[iI]f|xfail)${ALWAYS}`,
      String.raw`${MARK}skipUnless\(\s{0,40}(?:False|0|None)\b`,
      String.raw`${MARK}xfail\b(?!\(\s{0,40}(?!\)|(?:reason|strict|raises|run) *=)\S)`,
      String.raw`${MARK}parametrize\([^[\]()]{1,200}, *(?:\[\]|\(\))\)`,
      /(?<![\w.@]|def )skip\(["']|\b(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|\braise (?:\w{1,40}\.)?SkipTest\b|\b__test__ *= *False/,
    ]),
    checks: /\bpytest\.(?:warns|deprecated_call)|\b(?:simplefilter|filterwarnings)\(["']error|\bbenchmark\b/,
  },
};
