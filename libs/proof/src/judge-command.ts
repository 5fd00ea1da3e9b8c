import { type Comparison, filesThatDiffer, type Outing } from './comparison';
import { judgeFailure } from './judge-failure';
import type { Hold, Remarks } from './remarks';
import { testsWith } from './report';
import { failsBeyondTests, hasFailures, hasTests, type Shortfall } from './runs';
import { livingUnits } from './tests/rows';
import { unsuppressed } from './versions/suppressions';
import { some } from './wording';

/** Whether a command failed beyond what its tests account for. One that does so only under the probes has not. */
function fails({ runs }: Comparison, { version, run }: Outing): boolean {
  if (!failsBeyondTests(run)) return false;
  const mayBeOurs = version && run.probed && run.failure !== 'cut off' && hasTests(run) && !hasFailures(run);
  return !mayBeOurs || runs.on(version, { without: 'probes' }).failure !== undefined;
}

/**
 * Whether a contract's step meets the same limit on the base and on the claim, as a long green suite does. A `timeout`
 * in the step itself is something that the contract asks for, and so the claim's to meet.
 */
function isTooLarge({ brief, step, versions, base, claimed, lent }: Comparison): boolean {
  if (!versions || step.of_repository || lent.length > 0 || claimed.run.failure !== 'cut off') return false;
  const isAskedFor = brief.dispatch.steps.some(({ name, timeout }) => name === step.name && timeout !== undefined);
  return !isAskedFor && base.run.summary.actual === claimed.run.summary.actual;
}

/** Judges what a step's tests leave open, which is all of it where no runner starts. */
export function judgeCommand(comparison: Comparison): Remarks {
  if (isTooLarge(comparison)) {
    const { summary, notes } = comparison.claimed.run;
    const reason = `Step ${comparison.step.name} does not finish, here or on the base: ${summary.actual}.`;
    return { inconclusive: [reason, ...notes].join(' ') };
  }
  if (fails(comparison, comparison.claimed)) return judgeFailure(comparison);
  if (fails(comparison, comparison.guarded)) return judgeOnlyAsClaimed(comparison);
  return { strike: failureAfterTests(comparison), holds: onlyBySuppression(comparison) };
}

/**
 * An old failure ends `npm test && npm run lint` before the linter. With one passing test chosen, the rest of the
 * command runs. That says something only if the base passes so, which it does not under a threshold of coverage.
 */
function failureAfterTests({ step, runs, versions, base, claimed }: Comparison): Shortfall | undefined {
  if (!versions || !step.named?.isCompound || !claimed.run.failure) return undefined;
  // Most runners can choose only whole files.
  const failing = new Set(
    [base, claimed].flatMap(({ run }) => testsWith(run.report, 'failed')).map(({ unit }) => unit),
  );
  const passing = testsWith(claimed.run.report, 'passed').find(
    ({ id, unit }) => base.run.report.tests.has(id) && !failing.has(unit),
  );
  if (!passing) return undefined;
  const only = [{ unit: passing.unit, name: passing.name }];
  const run = runs.on(claimed.version, { only, loadAll: true, fresh: true });
  const isNew = failsBeyondTests(run) && !runs.on(base.version, { only, loadAll: true, fresh: true }).failure;
  return isNew
    ? { ...run.summary, actual: `${run.summary.actual}, once the tests that fail on the base are left out` }
    : undefined;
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
  const otherwise = guarded.run.unable ? 'it cannot be run' : summary.actual;
  const reason = `passes only with the claim's ${some(paths)} (with the base's: ${otherwise})`;
  return { holds: [{ code: 'tests_changed', reason, paths }] };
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
