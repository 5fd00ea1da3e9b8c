import type { Brief } from '../brief';
import type { Comparison, Outing } from '../comparison';
import { tiesTests } from '../evidence/criteria';
import { type TestResult, testsWith } from '../report';
import { hasResults, type Run, type RunOptions } from '../runs';
import { counterparts, isWrittenIn } from '../tests/identity';
import type { JudgedTest } from '../tests/judge-test';
import { MOST_CHOSEN } from '../tests/retries';
import { cellIn, isRed } from '../tests/rows';
import { BY_NAME, RETRY_SHARE } from './by-name';
import { readDifferences } from './read-differences';
import { isSlow, isWorthNarrowing, unitsIn, unitsReaching, wholeUnits } from './units';

/** A run of the base's code under the claim's other files, and the tests for which it speaks. */
export interface Reversed {
  outing: Outing;
  tests: JudgedTest[];
}

/** The base's code may hang in the test that was written for that. */
const PATIENCE = { factor: 3, leastMs: 30_000 };

/** The tests that pass on the claim, and that it wrote or turned. */
function likelyTests({ change }: Brief, base: Run, claimed: Run): TestResult[] {
  // A name that holds an address or a port differs in every run.
  const now = counterparts(base.report, claimed.report);
  const passedBefore = new Set(testsWith(base.report, 'passed').map(({ id }) => now.get(id)));
  return testsWith(claimed.report, 'passed').filter((test) => !passedBefore.has(test) || isWrittenIn(change, test));
}

/** Runs those tests by themselves on the claim. What they do alone on other code counts only if they pass here. */
export function controlOf(brief: Brief, base: Run, claimed: Run): RunOptions | undefined {
  const only = likelyTests(brief, base, claimed)
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ unit, name }) => ({ unit, name }));
  const isFit = only.length > 0 && only.length <= MOST_CHOSEN && only.every(({ unit }) => unit);
  return isFit ? { only, byName: true, direct: true, watch: true, mayMiss: true } : undefined;
}

/**
 * The runs of the base's code under the claim's other files, from the quickest to the one that speaks for all of
 * `tests`. Each is made only if the caller asks for more. There is none if the claim changes no code.
 */
export function* reversedRuns(comparison: Comparison, tests: JudgedTest[]): Generator<Reversed> {
  const { brief, step, runs, versions, base, claimed, lent } = comparison;
  const version = versions?.reversed();
  if (!versions || !version || version.isClaim) return;
  const differing = readDifferences(comparison, version, 'base');
  if (differing.length === 0 && lent.length === 0) return yield { outing: base, tests };

  const known = new Set([base, claimed].flatMap(({ run }) => [...unitsIn(run.report)]));
  const isWorthIt = [base, claimed].every(({ run }) => isWorthNarrowing(brief, step, run));
  const units = isWorthIt ? unitsReaching(versions.change, known, differing) : undefined;
  const seconds = Math.ceil(Math.max(PATIENCE.leastMs, PATIENCE.factor * claimed.run.commandMs) / 1000);
  // Either may have had to build from nothing.
  const suiteMs = Math.min(base.run.commandMs, claimed.run.commandMs);
  // Each retry of such a step is a whole run, and the claim is disclosed as `exit_code_only` whatever they show.
  const isSlowAndMute = step.type === 'test' && !hasResults(claimed.run) && isSlow(brief, suiteMs);
  const resultOf = (test: JudgedTest): Pick<TestResult, 'unit'> & { name?: string } => test.claimed.result ?? test;
  const outingOf = (run: Run, options: RunOptions = {}): Outing => ({
    version,
    run,
    retries: isWorthIt || isSlowAndMute ? { options, ms: RETRY_SHARE * suiteMs } : undefined,
  });
  const passIn = (control: RunOptions, among: JudgedTest[]): boolean =>
    among.every(
      (test) => cellIn(runs.on(claimed.version, control, claimed.run), test, claimed.run).status === 'passed',
    );

  const control = isWorthIt && !tiesTests(brief) ? controlOf(brief, base.run, claimed.run) : undefined;
  const named = tests.filter((test) =>
    control?.only?.some(({ unit, name }) => unit === resultOf(test).unit && name === resultOf(test).name),
  );
  if (control && named.length > 0 && passIn(control, named)) {
    const run = runs.on(version, { only: control.only, byName: true, mayMiss: true, seconds });
    yield { outing: outingOf(run, { ...BY_NAME, seconds }), tests: named };
  }

  if (units) {
    const chosen = tests.filter((test) => test.fate !== 'kept' || units.includes(resultOf(test).unit));
    if (chosen.length === 0) return;
    const options = { only: wholeUnits(chosen.map((test) => resultOf(test).unit)), loadAll: true, mayMiss: true };
    const run = runs.on(version, { ...options, seconds });
    const red = chosen.filter((test) => isRed(cellIn(run, test, claimed.run)));
    if (passIn(options, red)) return yield { outing: outingOf(run), tests: chosen };
  }
  yield { outing: outingOf(runs.on(version)), tests };
}
