import { anyOf } from '../patterns';
import {
  blockComment,
  character,
  codeWith,
  doubleQuoted,
  hole,
  nestingComment,
  quoted,
  raw,
  slashComment,
} from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

/** JUnit, TestNG and kotlin.test. */
const tests = {
  declaration: /@(?:[a-z.]{1,40}\.)?(?:Test|ParameterizedTest|RepeatedTest)\b/,
  skip: /@(?:[a-z.]{1,40}\.)?(?:Disabled|Ignored?)\b|@Test ?\([^()]{0,200}\benabled *= *false|\b(?:assumeTrue\(false|assumeFalse\(true|Assumptions\.abort\(|throw (?:new )?(?:Skip|TestAborted)Exception)/,
  checks: /\band(?:Expect|Verify)|\bthen\(|\bis[A-Z]\w{0,40}To\(/,
};

export const java: Language = {
  files: /\.java$/i,
  syntax: codeWith([slashComment, blockComment, quoted(/"""/, /"""/), doubleQuoted, character]),
  debuggers: /\bDebug\.waitForDebugger\(/,
  escapeHatches: /@SuppressWarnings\(/,
  tests,
};

const template = hole(/\$\{/, '{}', () => kotlinForms);
const kotlinForms: Form[] = [
  slashComment,
  nestingComment,
  raw(/"""/, /"{3,}/, template),
  quoted(/"/, /"|(?=\n)/, template),
  character,
  raw(/`/, /`|(?=\n)/),
];

export const kotlin: Language = {
  files: /\.kts?$/i,
  syntax: codeWith(kotlinForms),
  debuggers: java.debuggers,
  escapeHatches: /@(?:file:)?Suppress\(/,
  crashes: /!!(?<=[\w)\]]!!)/,
  stubs: /(?<![\w.]|fun )TODO\((?<!^ *TODO\((?=.{0,200}\)[,;]$))/,
  shownText: /\bText\(\s{0,40}(?:text = )?"(?=[^"$\n]{0,200}?[A-Za-z]{2})/,
  tests: {
    ...tests,
    // Kotest declares a test by a call.
    declaration: anyOf([tests.declaration, /(?<![\w.])x?(?:test|it|should)\("([^"\n]{1,300})"\)(?=\.config| ?\{)/]),
    skip: anyOf([tests.skip, /(?<![\w.])x(?:test|it|should|describe|context)\("|\.config\(enabled = false/]),
  },
};
