import { blockComment, character, codeWith, disabledBlock, doubleQuoted, raw, slashComment } from '../source/forms';
import type { Language } from './languages';

const rawString = raw(/\b(?:u8|[uUL])?R"[^\s()\\"]{0,16}\(/, (opener) => {
  const delimiter = opener.slice(opener.indexOf('"') + 1, -1);
  return `\\)${delimiter.replace(/\W/g, '\\$&')}"`;
});

/** C and C++, with GoogleTest, Catch2, doctest, Boost.Test and Unity. */
export const c: Language = {
  files: /\.(?:[ch](?:c|h|pp|xx|\+\+)?|inl|ipp)$/i,
  syntax: codeWith([slashComment, blockComment, disabledBlock, rawString, doubleQuoted, character]),
  debuggers: /\b(?:__debugbreak|DebugBreak|__builtin_debugtrap)\(\);|\braise\(SIGTRAP\)/,
  escapeHatches: /#pragma (?:warning ?\( ?disable|\w+ diagnostic ignored)/,
  tests: {
    declaration:
      /\b(?:TYPED_)?TEST(?:_[FP])?\(\s{0,40}\w+,\s{0,40}(?:DISABLED_)?(\w+)|\b(?:TEST_CASE|SCENARIO)\("([^"\n]{1,300})"|\bBOOST_AUTO_TEST_CASE\((\w+)|\bvoid (test_\w+)\((?:void)?\)(?=\s{0,40}\{)/,
    skip: /\b(?:TYPED_)?TEST(?:_[FP])?\(\s{0,40}(?:\w+,\s{0,40})?DISABLED_|\b(?:GTEST_SKIP|SKIP|TEST_IGNORE(?:_MESSAGE)?)\(|\b(?:TEST_CASE|SCENARIO)\(".{0,300}\[(?:\.|!hide|!mayfail|!shouldfail)|\bdoctest::skip\((?:true)?\)|\*\s?(?:\w{1,20}::){1,2}disabled\(\)/,
    checks: /\b(?:abort|exit)\((?!0)/,
  },
};
