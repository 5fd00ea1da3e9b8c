import { character, codeWith, hashesAfter, nestingComment, quoted, raw, slashComment } from '../source/forms';
import type { Language } from './languages';

export const rust: Language = {
  files: /\.rs$/i,
  syntax: codeWith([
    slashComment,
    nestingComment,
    raw(/\b[bc]?r#{0,255}"/, hashesAfter('"')),
    quoted(/"/, /"/),
    character,
  ]),
  debuggers: /\bdbg!\(/,
  escapeHatches: /#!?\[allow\(/,
  crashes: /\.unwrap\(\)/,
  stubs: /\btodo! ?[([{]/,
  unimplemented: /\bunimplemented! ?[([{]/,
  tests: {
    declaration: /#\[(?:\w{1,40}::)?(?:test|rstest)[\](]/,
    skip: /#\[(?:ignore\b|cfg_attr\((?:all\(\)|test|true), *ignore)|#!?\[cfg\((?:any\(\)|not\(all\(\)\)|false|FALSE|ignore|never)\)\]/,
    checks: /\.unwrap(?:_err)?\(\)|\?[;.)]|\bunreachable!|\b(?!(?:e?print(?:ln)?|vec|format|dbg)!)\w{1,60}![({[]/,
    inlineSection: /#\[cfg\((?:all\()?test\b[^\]]{0,200}\]\s{0,40}(?:pub )?mod \w+ ?\{|#\[test\]/,
  },
};
