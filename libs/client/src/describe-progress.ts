import type { RunProgress } from '@countersign/contracts/progress';

/** The end of a sentence about what is being done. */
export const describeTests = ({ tests }: Pick<RunProgress, 'tests'> = {}): string =>
  tests ? `, ${tests} ${tests === 1 ? 'test' : 'tests'} so far` : '';

/** Such as `running test on the base for 12 min, 340 tests so far`. */
export function describeProgress(progress: RunProgress, now: number = Date.now()): string {
  // The worker's clock may be ahead of ours.
  const seconds = Math.max(0, Math.floor((now - Date.parse(progress.since)) / 1000));
  const time = seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min`;
  return `${progress.doing} for ${time}${describeTests(progress)}`;
}
