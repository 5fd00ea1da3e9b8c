import { UNNAMED } from '@countersign/repo/changed-file';
import { anyOf } from '../patterns';
import { blockComment, codeWith, doubleQuoted, lineComment, singleQuoted } from '../source/forms';
import { typescript } from './javascript';
import type { Language } from './languages';
import { python } from './python';

const either = (pick: (language: Language) => RegExp | undefined): RegExp =>
  anyOf([typescript, python].flatMap((language) => pick(language) ?? []));

/** A diff that names no file is read with the comments, strings and test runners that are most common. */
export const unnamed: Language = {
  files: new RegExp(`^${UNNAMED}$`),
  syntax: codeWith([lineComment(/\/\/|#(?![[\w])/), blockComment, doubleQuoted, singleQuoted]),
  debuggers: either(({ debuggers }) => debuggers),
  tests: {
    declaration: either(({ tests }) => tests.declaration),
    skip: either(({ tests }) => tests.skip),
    focus: either(({ tests }) => tests.focus),
  },
};
