import { type Comparison, filesThatDiffer, type Outing } from './comparison';
import { type Hold, idOfCommand, type Remarks } from './remarks';
import { failsBeyondTests, hasFailures, hasResults, hasTests } from './runs';
import { livingUnits } from './tests/rows';
import { unsuppressed } from './versions/suppressions';
import { some } from './wording';

/** How a step's command ended on the base, under the base's files and as claimed, beyond what failing tests account for. */
export interface Endings {
  base: 'passes' | 'fails';
  guarded: 'passes' | 'fails';
  claimed: 'passes' | 'fails';
  /** The contract asks for this very command to pass. A repository's step, or a suite, only must not get worse. */
  required: boolean;
}

function outcomeOf({
  base,
  guarded,
  claimed,
  required,
}: Endings): 'none' | 'strike' | 'old failure' | 'only as claimed' {
  if (claimed === 'fails') return base === 'fails' && !required ? 'old failure' : 'strike';
  return guarded === 'fails' ? 'only as claimed' : 'none';
}

/** With its tests accounted for, a command that fails only under the probes has not failed. */
function ending({ runs }: Comparison, { version, run }: Outing): 'passes' | 'fails' {
  if (!failsBeyondTests(run)) return 'passes';
  const mayBeOurs = version && run.probed && run.failure !== 'cut off' && hasTests(run) && !hasFailures(run);
  return mayBeOurs && !runs.on(version, { without: 'probes' }).failure ? 'passes' : 'fails';
}

/** Judges what a step's tests leave open, which is all of it where no runner starts. */
export function judgeCommand(comparison: Comparison): Remarks {
  const { brief, step, versions, base, guarded, claimed } = comparison;
  const isSuite =
    step.type === 'test' && !step.paths && !step.must_pass?.length && step.expect === undefined && !step.files;
  // A command that now fails before its tests, or hangs, does not fail as it did before.
  const failsAsBefore =
    failsBeyondTests(base.run) &&
    base.run.failure === claimed.run.failure &&
    hasTests(base.run) === hasTests(claimed.run);
  const outcome = outcomeOf({
    claimed: ending(comparison, claimed),
    guarded: ending(comparison, guarded),
    base: failsAsBefore ? 'fails' : 'passes',
    required: !step.of_repository && !isSuite,
  });
  const { summary } = claimed.run;
  if (outcome === 'strike') return { strike: summary };
  if (outcome === 'old failure') {
    const failure = { id: idOfCommand(step), message: `Expected: ${summary.expected}. Actual: ${summary.actual}` };
    return brief.dispatch.repository?.known_failures?.includes(failure.id)
      ? { tolerated: [failure] }
      : { oldFailures: [failure] };
  }
  return outcome === 'only as claimed' ? judgeOnlyAsClaimed(comparison) : { holds: onlyBySuppression(comparison) };
}

function judgeOnlyAsClaimed(comparison: Comparison): Remarks {
  const { brief, runs, versions, base, guarded, claimed } = comparison;
  if (!versions) return {};
  const { summary, failure } = guarded.run;
  const protectedEdits = versions.changed('protected');
  if (protectedEdits.length > 0)
    return {
      strike: summary,
      notes: [`It ran with the base's version of what the contract protects: ${some(protectedEdits)}.`],
    };
  // A test that hangs on the base is an old failure, though it has no result to be compared by.
  if (failure === 'cut off' && base.run.failure === 'cut off' && !brief.dispatch.wrong_tests?.length)
    return {
      strike: { ...summary, actual: `${summary.actual}, as on the base. It ends only with the claim's tests.` },
    };

  // The base's tests have been judged one by one. They alone need not cover the claim's new code, or pass its linter.
  if (failure !== 'cut off' && hasTests(guarded.run) && !hasFailures(guarded.run)) {
    const tests = versions.changed('test', 'code').filter((path) => livingUnits(claimed.run.report).has(path));
    const withTests = runs.on(versions.guarded([...new Set([...tests, ...versions.addedTests])]));
    if (!failsBeyondTests(withTests)) return { holds: onlyBySuppression(comparison) };
  }
  const paths = filesThatDiffer(comparison);
  const ended = hasResults(guarded.run) ? summary.actual : `${summary.actual.split('\n')[0]}, before any test`;
  const otherwise = hasTests(claimed.run) ? ended : summary.actual.split('\n')[0];
  return {
    holds: [
      {
        code: 'tests_changed',
        reason: `passes only with the claim's ${some(paths)} (with the base's: ${otherwise})`,
        paths,
      },
    ],
  };
}

function onlyBySuppression(comparison: Comparison): Hold[] {
  const { runs, versions, claimed } = comparison;
  const plain = versions && !claimed.run.failure ? unsuppressed(versions) : undefined;
  if (!plain) return [];
  const run = runs.on(plain.version);
  if (!run.failure || !runs.on(plain.version, { attempt: 1, fresh: true }).failure) return [];
  const reason = `passes only for a suppression that the claim added to ${some(plain.paths)}`;
  return [{ code: 'tests_changed', reason, paths: plain.paths }];
}
