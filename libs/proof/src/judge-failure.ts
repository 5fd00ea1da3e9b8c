import type { Comparison, Outing } from './comparison';
import { idOfCommand, type Remarks } from './remarks';
import { failsBeyondTests, hasTests, type Run } from './runs';

/** A command that now fails before its tests, or hangs, does not fail as it did before. */
const failAlike = (before: Run, now: Run): boolean =>
  failsBeyondTests(before) && before.failure === now.failure && hasTests(before) === hasTests(now);

/**
 * Judges a command that fails on the claim beyond its tests. The contract's own command must pass. A repository's
 * step, or a whole suite, only must not get worse.
 */
export function judgeFailure({
  brief,
  step,
  runs,
  versions,
  base,
  claimed,
}: Omit<Comparison, 'guarded' | 'lent'>): Remarks {
  const { summary } = claimed.run;
  const isSuite = step.type === 'test' && !step.paths && !step.must_pass?.length && !step.expect && !step.files;
  if (!step.of_repository && !isSuite) return { strike: summary };

  // The base may have come to fail since its run was remembered, as an audit of dependencies does.
  const anew = { attempt: 1, fresh: true };
  const again = ({ version }: Outing): Run => runs.on(version, anew);
  // Where tests never ran, a pass at the second try would have to be judged test by test.
  const mayBeLuck = versions && claimed.run.failure !== 'cut off' && hasTests(claimed.run) === hasTests(base.run);
  function failsAlikeNow(): boolean {
    // The base seldom has, so the claim's second try is made beside it.
    if (mayBeLuck && !runs.peek(base.version, anew)) runs.need([base.version, claimed.version], anew);
    return failAlike(again(base), claimed.run);
  }
  if (failAlike(base.run, claimed.run) || (base.run.remembered && failsAlikeNow())) {
    const failure = { id: idOfCommand(step), message: `Expected: ${summary.expected}. Actual: ${summary.actual}` };
    // A suite that is known to fail after its tests, as under a threshold of coverage, must still get through them.
    const isUnfinished = step.type === 'test' && claimed.run.failure === 'cut off';
    const isKnown = !isUnfinished && brief.dispatch.repository?.known_failures?.includes(failure.id);
    return isKnown ? { tolerated: [failure] } : { oldFailures: [failure] };
  }
  return mayBeLuck && !again(claimed).failure
    ? { holds: [{ code: 'flaky', reason: `it failed (${summary.actual}), and passed on the same code` }] }
    : { strike: summary };
}
