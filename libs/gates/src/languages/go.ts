import { blockComment, character, codeWith, doubleQuoted, raw, slashComment } from '../source/forms';
import type { Language } from './languages';

export const go: Language = {
  files: /\.go$/i,
  syntax: codeWith([slashComment, blockComment, doubleQuoted, character, raw(/`/, /`/)]),
  debuggers: /\bruntime\.Breakpoint\(\)/,
  tests: {
    declaration: /\bfunc (?:\([^()\n]{1,100}\) )?(Test(?!Main\b|[a-z])\w*)\(/,
    skip: /\b(?:t\w?|T\(\))\.Skip(?:f|Now)?\(|(?<![\w.])(?:[XP](?:It|Describe|Context|When|Entry)|Skip)\("/,
    skipComment: /^\/\/ ?(?:go:build|\+build) +(?:ignore|never|skip|disabled?|false)\b/,
    focus: /(?<![\w.])F(?:It|Describe|Context|When|Entry)\("/,
    checks:
      /\bt\w?\.(?:Error|Fatal|Fail)|\b(?!fmt\.)\w{1,40}\.(?:Errorf|Fatalf?)\(|[(,]\s{0,40}t\w?[,)]|: +t[,}]|\b(?:s|suite|is|g|c)\.[A-Z]|\bRun\([^()]{1,200}, \w+(?:\.\w+)?\)/,
  },
};
