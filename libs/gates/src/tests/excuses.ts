import type { Source } from '../source/source';
import type { TestCase } from './test-cases';

/** A test whose point is that the code gets through, and which says so in its name or a comment. */
const SMOKE_TEST =
  /(?:not?|n'?t|never|without|non)[\W_]{0,3}(?:\w{1,12}[\W_]){0,2}(?:throw|rais|panic|crash|fail|error|exception|hang|deadlock|recurs|leak|overflow|warn|segfault|block)|smoke|compiles|can_?compile|type-?check/i;
/** The race detector is what fails such a test. */
const RACE_TEST = /Race|(?<![A-Za-z])race/;
const EXPECTS_FAILURE =
  /should_panic|@Test ?\(.{0,80}\b(?:expected|timeout)|ExpectedException|[dD]oesNotPerformAssertions|@Timeout|filterwarnings\(["']error|ts-expect-error|->throws\(/;
const TYPED = /\b(?:const|let) \w+: |\b(?:type|interface) \w+|\w<\w[^<>]{0,80}>\(/;
const RETURNS_A_VALUE = /^def [^]*\breturn (?!None\b|True\b)\S.*\s*$/;

/** An annotation says what the test expects, or its body is a function that is declared somewhere else. */
export const assertsElsewhere = ({ text, code }: Source, { start, bodyStart, end }: TestCase): boolean =>
  EXPECTS_FAILURE.test(text.slice(Math.max(0, start - 80), end)) ||
  /^,\s*[\w.]+\s*[,)]/.test(code.slice(bodyStart, end));

/** Whether a test that calls code and asserts nothing is honest all the same. */
export function onlyHasToRun({ path, text, code }: Source, { start, end }: TestCase): boolean {
  const above = code.slice(Math.max(0, start - 300), start);
  const commentAbove = above.length - above.trimEnd().length;
  const written = text.slice(start - commentAbove, end);
  if (SMOKE_TEST.test(written) || RACE_TEST.test(written)) return true;
  // The compiler judges a test of types, and a function that returns a value is no test in Python.
  return (/\.[cm]?tsx?$/.test(path) ? TYPED : RETURNS_A_VALUE).test(code.slice(start, end));
}
