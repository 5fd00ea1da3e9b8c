import {
  blockComment,
  character,
  codeWith,
  disabledBlock,
  doubleQuoted,
  hole,
  quoted,
  raw,
  slashComment,
} from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

const forms: Form[] = [
  slashComment,
  blockComment,
  disabledBlock,
  raw(/"{3,20}/, (quotes) => quotes),
  raw(/@\$?"/, /"(?!")/, { kind: 'string', open: /""/ }),
  quoted(
    /\$"(?!"")/,
    /"|(?=\n)/,
    { kind: 'string', open: /\{\{/ },
    hole(/\{/, '{}', () => forms),
  ),
  doubleQuoted,
  character,
];

/** With xUnit, NUnit and MSTest. */
export const csharp: Language = {
  files: /\.csx?$/i,
  syntax: codeWith(forms),
  debuggers: /\bDebugger\.(?:Break|Launch)\(\)/,
  escapeHatches: /#pragma warning disable|\[SuppressMessage\(/,
  tests: {
    declaration: /\[(?:Fact|Theory|Test|TestCase|(?:Data)?TestMethod)[\](,]/,
    skip: /\[(?:Fact|Theory|TestCase)\s?\((?!.{0,300}Skip(?:When|Unless))[^\]]{0,300}\b(?:Skip|Ignore) *= *[@$]?"|\[(?:\w{1,40}, *)?(?:Ignore|Explicit)[\](,]|\bAssert\.(?:Ignore|Inconclusive|Skip)\(/,
    checks: /\.(?:Received|DidNotReceive)\w{0,20}\(/,
  },
};
