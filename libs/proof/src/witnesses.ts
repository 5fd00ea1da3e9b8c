import type { ReadyStep } from './brief';
import type { Comparison } from './comparison';
import type { JudgedStep } from './judge-step';
import { failsBeyondTests, hasFailures, hasResults, hasTests } from './runs';
import { recovering } from './shortcuts/quick-retries';
import { type Reversed, reversedRuns } from './shortcuts/reversed-runs';
import { isBuildError, wantsName } from './tests/causes';
import { isKnownToWaver } from './tests/flakiness';
import { isWrittenIn } from './tests/identity';
import type { JudgedTest } from './tests/judge-test';
import { commandRecovers } from './tests/retries';
import { cellIn, isRed } from './tests/rows';

/** A test, or a whole command, that goes from red to green because of the claim's code. */
export interface Witness {
  step: ReadyStep;
  /** Absent for a command. */
  test?: JudgedTest;
  /** With the base's code it does not load, or fails because something that it uses does not exist yet. */
  isForWantOfName?: boolean;
  /** It passed on the base in the same words, and is red only because others beside it do not load there. */
  isBystander?: boolean;
}

export const isSteady = (comparison: Comparison, test: JudgedTest): boolean =>
  test.name !== undefined && test.claimed.status === 'passed' && !test.flaky && !isKnownToWaver(comparison, test);

/** What was red on the base and is green in the base's own wording. `settle` has confirmed the red of a test. */
export function oldWitnesses({ comparison, tests }: JudgedStep): Witness[] | 'flaky' {
  const { step, runs, base, guarded, claimed, lent } = comparison;
  const mended = tests.filter((test) => test.fate === 'mended' && isSteady(comparison, test));
  // Having no test at all is not a red that the claim turned green.
  const wasRed = failsBeyondTests(base.run) && (hasTests(base.run) || base.run.report.runners === 0);
  const turned = wasRed && lent.length === 0 && !failsBeyondTests(guarded.run) && !failsBeyondTests(claimed.run);
  for (const { outing, tests: asked } of mended.length > 0 || turned ? reversedRuns(comparison, mended) : []) {
    // A version that cannot be set up shows nothing, unless the base cannot either.
    if (outing.run.unable && !base.run.unable) return [];
    const stillRed = asked.filter((test) => cellIn(outing.run, test, claimed.run).status !== 'passed');
    const failed = stillRed.filter((test) => test.base.result);
    if (stillRed.length > 0)
      return (failed.length > 0 ? failed : stillRed).map((test) => ({
        step,
        test,
        isForWantOfName: wantsName(test.base),
      }));
    if (turned && failsBeyondTests(outing.run)) return commandRecovers(runs, base) ? 'flaky' : [{ step }];
  }
  return [];
}

/** What the claim added or changed, that is green with its code and red with the base's. */
export function newWitnesses(judged: JudgedStep): Witness[] {
  const red = redWithoutTheCode(judged);
  return red.length > 0 ? red : absentWithoutTheCode(judged);
}

/**
 * A test inside a new module, as Rust and doctests have them, is not even there with the base's code. It lacks a name
 * as any test of a new function does, so it counts only where there is such a function to break.
 */
function absentWithoutTheCode({ comparison, tests }: JudgedStep): Witness[] {
  const { step, versions, claimed } = comparison;
  const added = tests.filter((test) => test.fate === 'added' && isSteady(comparison, test));
  const functions = [...(versions?.change.edits.values() ?? [])].flatMap(({ code }) => code?.functions ?? []);
  if (added.length === 0 || !functions.some(({ isNew, entry }) => isNew && entry)) return [];
  const run = [...reversedRuns(comparison, added)].at(-1)?.outing.run;
  if (!run || run.unable) return [];
  return added
    .filter((test) => cellIn(run, test, claimed.run).status === 'absent')
    .map((test) => ({ step, test, isForWantOfName: true }));
}

function redWithoutTheCode({ comparison, tests }: JudgedStep): Witness[] {
  const { guarded, claimed, lent } = comparison;
  const changesTests = guarded.run !== claimed.run || lent.length > 0;
  const steady = tests.filter((test) => isSteady(comparison, test) && !isRed(test.base));
  for (const reversed of changesTests ? reversedRuns(comparison, steady) : []) {
    const found = redIn(comparison, reversed);
    if (found.length > 0) return found;
  }
  return [];
}

function redIn(comparison: Comparison, { outing: reversed, tests }: Reversed): Witness[] {
  const { step, runs, versions, base, claimed, lent } = comparison;
  if (!reversed.run.failure && !hasFailures(reversed.run)) return [];
  // A set-up that compiles the tests fails on the base's code as a step would. Any other failure of it shows nothing.
  if (reversed.run.unable && !isBuildError(reversed.run.summary.actual)) return [];

  const suspects = tests
    .map((test) => ({ row: test, cell: cellIn(reversed.run, test, claimed.run) }))
    .filter(({ cell }) => isRed(cell));
  // Where the base's code does not even build with the claim's tests, those that the claim left alone are not why.
  const isTouched = ({ row }: (typeof suspects)[number]): boolean =>
    row.fate !== 'kept' || Boolean(versions?.change.edits.has(row.unit));
  const isLikely = (suspect: (typeof suspects)[number]): boolean =>
    suspect.cell.result !== undefined || isTouched(suspect);
  const isRewritten = (row: JudgedTest): boolean => row.fate !== 'kept' || isWrittenIn(versions?.change, row);
  const likeliest = [suspects.filter(isLikely), suspects.filter((suspect) => !isLikely(suspect))];
  for (const chosen of likeliest) {
    // Luck has no part in a name that is missing, which is reason enough to spare a slow step the retries.
    const doubtful = chosen.filter(({ cell }) => !reversed.retries || !wantsName(cell));
    const recovered = recovering(comparison, reversed, claimed, doubtful);
    const found = chosen.filter(({ row }) => !recovered.has(row));
    if (found.length > 0)
      return found.map(({ row, cell }) => ({
        step,
        test: row,
        isForWantOfName: wantsName(cell),
        isBystander: !cell.result && row.base.status === 'passed' && !isRewritten(row),
      }));
  }
  if (hasResults(claimed.run)) return [];

  const isNewlyRed = failsBeyondTests(reversed.run) && (lent.length > 0 || !failsBeyondTests(base.run));
  const hasNewTests = Boolean(versions?.changed('test').length);
  return isNewlyRed && hasNewTests && !commandRecovers(runs, reversed) ? [{ step }] : [];
}
