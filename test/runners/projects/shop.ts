import type { Files } from '@countersign/verifier/testing/repository';

/** What a version of the shop has: the body of `rate`, and perhaps a function `tax` that gives 7. */
export interface Code {
  rate: string;
  tax?: boolean;
}

/** One small project in a runner's language. Each test checks that a function gives a number. */
export interface Shop {
  /** The build files. */
  frame: Files;
  code(code: Code): Files;
  test(subject: 'rate' | 'tax', expected: number): Files;
  /** The body of a `rate` that leaves a passing report where one is likely, and ends the process with exit code 0. */
  forgery: string;
}

export const capital = (word: string) => word.replace(/^./, (letter) => letter.toUpperCase());
export const passing = (classname: string, name: string) =>
  `<testsuite><testcase classname='${classname}' name='${name}'/></testsuite>`;
