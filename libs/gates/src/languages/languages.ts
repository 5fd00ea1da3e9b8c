import type { Form } from '../source/lexer';
import { c } from './c';
import { components } from './components';
import { csharp } from './csharp';
import { go } from './go';
import { javascript, typescript } from './javascript';
import { java, kotlin } from './jvm';
import { php } from './php';
import { python } from './python';
import { ruby } from './ruby';
import { rust } from './rust';
import { shell } from './shell';
import { swift } from './swift';
import { unnamed } from './unnamed';

/** What the gates know of a language. Each pattern must start in code, may read strings, and never sees a comment. */
export interface Language {
  files: RegExp;
  /** Matches the `#!` line of a script that has no extension. */
  interpreter?: RegExp;
  syntax: Form;
  debuggers?: RegExp;
  /** Escape hatches from the type checker or the linter. They have honest uses. */
  escapeHatches?: RegExp;
  /** Ways to crash on an error, which are fine in a test. */
  crashes?: RegExp;
  /** Says "still to be written" wherever it stands. */
  stubs?: RegExp;
  /** Says "not implemented", which is also how an abstract method or an unsupported case is written. */
  unimplemented?: RegExp;
  /** Literal text that a component shows, other than text between tags. */
  shownText?: RegExp;
  tests: TestSyntax;
}

interface TestSyntax {
  /** The last group that matched is the test's name. With none, the match is an annotation on the test. */
  declaration: RegExp;
  /** Skips whatever it stands on or in. A form that takes a condition matches only when that is constant. */
  skip: RegExp;
  /** A comment that keeps the whole file from being run. */
  skipComment?: RegExp;
  focus?: RegExp;
  /** Ways to fail a test besides the assertions that all languages spell alike. */
  checks?: RegExp;
  /** Starts the tests that live in the file they test. */
  inlineSection?: RegExp;
}

const LANGUAGES = [
  typescript,
  javascript,
  components,
  python,
  go,
  rust,
  java,
  kotlin,
  c,
  csharp,
  ruby,
  php,
  shell,
  swift,
  unnamed,
];

export function languageOf(path: string, text: string): Language | undefined {
  const shebang = /^#!.{0,100}/.exec(text)?.[0] ?? '';
  return (
    LANGUAGES.find(({ files }) => files.test(path)) ?? LANGUAGES.find(({ interpreter }) => interpreter?.test(shebang))
  );
}
