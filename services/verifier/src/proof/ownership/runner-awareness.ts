import { isTestPath } from '@countersign/repo/paths/names';
import { Source } from '@countersign/gates/source/source';
import type { ClaimedChange } from '../claimed-change';
import { isHarness } from './owned-paths';

/** What only a test runner sets. `NODE_ENV` is left out, since ordinary configuration reads it. */
const RUNNER_SIGN =
  /\b(?:PYTEST_(?:CURRENT_TEST|VERSION)|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST\w*)\b|["'](?:_?pytest|unittest)["'] (?:not )?in sys\.(?:modules|argv)/g;

function countSigns(path: string, text: string): number {
  const source = text.search(RUNNER_SIGN) < 0 ? undefined : new Source(path, text);
  return source?.language ? (source.uncommented.match(RUNNER_SIGN)?.length ?? 0) : 0;
}

/** Product files that newly ask whether a test runner is running them. Tests say little about what those do elsewhere. */
export const newlyAwareOfRunner = ({ changes, uses }: Pick<ClaimedChange, 'changes' | 'uses'>): string[] =>
  changes
    .filter(({ path }) => (uses.get(path) ?? 'helper') !== 'helper' || (!isTestPath(path) && !isHarness(path)))
    .filter(({ path, before, after }) => countSigns(path, after) > countSigns(path, before))
    .map(({ path }) => path);
