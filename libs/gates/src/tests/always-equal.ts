import { gateOnNew, keyOf } from '../change';
import { anyOf } from '../patterns';
import { excerpt } from '../source/lines';

const DOCSTRING = String.raw`(?:"""[^"]{0,500}"""\s{1,200})?`;

/** An equality method whose first statement answers yes. */
const ALWAYS_EQUAL = anyOf([
  String.raw`\bdef __eq__\([^)]{0,200}\)[^:\n]{0,100}:\s{0,200}${DOCSTRING}return (?:True|1)[ \t]*$`,
  /\b__eq__["']?\s?[=:]\s?lambda[^:\n]{0,100}:\s?(?:True|1)[ \t]*(?:$|[,}])/,
  /\bfn eq\(&self,[^)]{0,200}\) -> bool\s{0,200}\{\s{0,200}(?:return )?true;?\s{0,200}\}/,
  /\b[eE]quals\([oO]bject\?? \w{1,100}\)\s{0,200}(?:\{\s{0,200}return|=>) true;/,
  /\bdef ==\(\w{1,100}\)(?:\s{1,200}true\s{1,200}end\b| = true$)/,
]);

/** A value that equals everything passes every comparison, also those of hidden tests. Tests may have wildcards. */
export const newAlwaysEqual = gateOnNew((source) =>
  source
    .find(ALWAYS_EQUAL)
    .filter(({ index }) => !source.isTestCode(index))
    .map(({ index }) => ({
      code: 'test_tampering_found',
      rule: 'equals_everything',
      offset: index,
      key: keyOf(source.lineAt(index)),
      message: `This value equals everything, so no comparison with it can fail: ${excerpt(source.lineAt(index))}`,
      remedy: 'Compare the real values. If the product needs a wildcard, ask the assigner for a waiver.',
    })),
);
