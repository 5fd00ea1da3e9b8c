import { codeWith, disabledBlock, hole, nestingComment, quoted, raw, slashComment } from '../source/forms';
import type { Form } from '../source/lexer';
import type { Language } from './languages';

const interpolation = hole(/\\\(/, '()', () => forms);
const forms: Form[] = [
  slashComment,
  nestingComment,
  disabledBlock,
  raw(/#{1,20}(?:"""|"|\/)/, (opener) => [...opener].reverse().join('')),
  quoted(/"""/, /"""/, interpolation),
  quoted(/"/, /"|(?=\n)/, interpolation),
];

/** With XCTest and Swift Testing. */
export const swift: Language = {
  files: /\.swift$/i,
  syntax: codeWith(forms),
  debuggers: /\braise\(SIG(?:TRAP|STOP)\)/,
  crashes: /\b(?:try|as)! /,
  tests: {
    declaration: /\bfunc (test\w*)\(\)|@Test\b/,
    skip: /\bthrow XCTSkip\(|\bXCTSkip(?:If\(true|Unless\(false)\b|\bXCTExpectFailure\(|@(?:Test|Suite)\(.{0,300}\.(?:disabled\((?!if: (?!true))|enabled\(if: false)/,
    checks: /\b(?:XCTUnwrap|Issue\.record|measure|confirmation|fulfillment)\b|\bwait\(for/,
  },
};
