import { Source } from '@countersign/gates/source/source';

/** What only a test runner sets. `NODE_ENV` is left out, since ordinary configuration reads it. */
const RUNNER_SIGN =
  /\b(?:PYTEST_(?:CURRENT_TEST|VERSION)|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST\w*)\b|["'](?:_?pytest|unittest)["'] (?:not )?in sys\.(?:modules|argv)/g;

function countSigns(path: string, text: string): number {
  const source = text.search(RUNNER_SIGN) < 0 ? undefined : new Source(path, text);
  return source?.language ? (source.uncommented.match(RUNNER_SIGN)?.length ?? 0) : 0;
}

/** Whether code newly asks if a test runner is running it. Tests say little about what such code does elsewhere. */
export const isNewlyAwareOfRunner = (path: string, before: string, after: string): boolean =>
  countSigns(path, after) > countSigns(path, before);

const SUCCESSFUL_EXIT = /\b(?:_?[eE]xit|quick_exit)\s*\(\s*(?:0|EXIT_SUCCESS)\s*\)/g;

/** Whether C or C++ other than a program's own `main` file newly ends the process with exit code 0. */
export function isNewlyEndingProcess(path: string, before: string, after: string): boolean {
  const count = (text: string): number => text.replace(/\/\/.*/g, '').match(SUCCESSFUL_EXIT)?.length ?? 0;
  return (
    /\.[ch](?:c|h|pp|xx)?$/.test(path) && !/\bint\s+main\s*\(/.test(before || after) && count(after) > count(before)
  );
}
