import { type Brief, type Change, type ReadyStep, stepsBefore } from '../brief';
import type { Comparison } from '../comparison';
import { readAmong } from '../footprint';
import type { JudgedStep } from '../judge-step';
import { lacksIn } from '../lacks';
import { newFailuresIn } from '../new-failures';
import { together } from '../remarks';
import { breakdownAround, failingIn, type TestResult } from '../report';
import type { Run, StepRuns } from '../runs';
import { failuresOf, strikeFor } from '../tests/explain';
import { isKnownToWaver } from '../tests/flakiness';
import { isWrittenIn } from '../tests/identity';
import { type JudgedTest, judgeTest } from '../tests/judge-test';
import { MOST_CHOSEN } from '../tests/retries';
import { rowsOf } from '../tests/rows';
import { whole } from '../versions/version';
import { some } from '../wording';
import { type Alarm, alarming } from './alarms';
import { byName } from './by-name';
import { asClaimed } from './carried-runs';
import { companyFor } from './company';
import { isFinished, passAloneOnBase, pieced } from './pieces';
import { recovering } from './quick-retries';
import { costsOf, isWorthNarrowing, mayBeUnreached, unitsIn, unitsOfData, unitsOfFile, wholeUnits } from './units';

/** Changed units that take more of a run than this are not run first, since a failure would come no sooner for it. */
const LARGEST_SHARE = 0.4;
/** Other units run with them for this share of a run. */
const COMPANY_SHARE = 0.08;

/** The units that the claim changed or should mend, as they ran on the claim ahead of the others. */
export interface FirstRun {
  part: Run;
  /** The base's run, with those units as they ran here. */
  run: Run;
  /** The tests that failed in the claim's whole run, which is still going on. `part` then has little more than those. */
  alarmed?: TestResult[];
}

interface Choice {
  /** The units that the claim changed or should mend. */
  own: string[];
  /** Those with their company, or none if that is too much of the suite. */
  first: string[];
}

/** A judgement starts again after each run, and choosing reads every file of tests. */
const chosen = new WeakMap<ReadyStep, Choice>();

function choose(brief: Brief & { change: Change }, step: ReadyStep, base: Run): Choice {
  const { change } = brief;
  const costs = costsOf(base);
  const known = new Set(costs.keys());
  const present = [...change.edits].filter(([, edit]) => edit.after && edit.declaresTests).map(([path]) => path);
  const paths = readAmong(brief, step, base, present);
  const units = new Set([
    ...paths.flatMap((path) => unitsOfFile(change, known, path)),
    ...unitsOfData(change, known),
    ...newFailuresIn(base, brief).map(({ unit }) => unit),
  ]);
  if (units.size === 0 || units.has('')) return { own: [], first: [] };
  const others = new Map([...costs].filter(([unit]) => !units.has(unit)));
  const all = [...units, ...companyFor(change, paths, others, COMPANY_SHARE * base.commandMs)];
  const ms = all.reduce((sum, unit) => sum + (costs.get(unit) ?? 0), 0);
  return { own: [...units], first: ms > LARGEST_SHARE * base.commandMs ? [] : all };
}

function choiceFor(brief: Brief & { change: Change }, step: ReadyStep, base: Run): Choice | undefined {
  if (!isWorthNarrowing(brief, step, base) || step.files) return undefined;
  if (!chosen.has(step)) chosen.set(step, choose(brief, step, base));
  return chosen.get(step);
}

/** Where the changed units are too large to go first, the claim's whole run is to tell of a failure in them. */
export function alarmFor(brief: Brief & { change: Change }, runs: StepRuns, base: Run): Alarm | undefined {
  const { own = [], first = [] } = choiceFor(brief, runs.step, base) ?? {};
  // A canary that is written into the files may be why tests fail, which only whole runs can show.
  if (own.length === 0 || first.length > 0 || (base.report.planted && base.failure)) return undefined;
  const key = `${runs.request(whole(brief.change, 'claim')).key} so far`;
  return { key, units: own, expected: [...failingIn(base.report)] };
}

/** Runs what set off the alarm by itself. That gives a log, and shows that watching coverage is not why it fails. */
function afterAlarm(brief: Brief & { change: Change }, runs: StepRuns, base: Run): FirstRun | undefined {
  const alarm = alarmFor(brief, runs, base);
  const soFar = alarm && runs.soFar(alarm);
  const alarmed = soFar ? alarming(alarm, soFar.report).slice(0, MOST_CHOSEN) : [];
  if (alarmed.length === 0 || alarmed.some(({ message }) => lacksIn(message).length > 0)) return undefined;
  const part = runs.on(whole(brief.change, 'claim'), byName(alarmed));
  const units = [...new Set(alarmed.map(({ unit }) => unit))];
  return isFinished(part) ? { part, run: pieced(brief, asClaimed(brief, base), part, units), alarmed } : undefined;
}

/** Undefined where there are no such units, or they are not worth a run of their own. */
export function firstRun(brief: Brief & { change: Change }, runs: StepRuns, base: Run): FirstRun | undefined {
  const units = choiceFor(brief, runs.step, base)?.first ?? [];
  if (units.length === 0) return afterAlarm(brief, runs, base);
  const part = runs.on(whole(brief.change, 'claim'), { only: wholeUnits(units), loadAll: true, mayMiss: true });
  const ran = [...unitsIn(part.report)].filter((unit) => units.includes(unit));
  return isFinished(part) ? { part, run: pieced(brief, asClaimed(brief, base), part, ran) } : undefined;
}

/**
 * The step, struck for a test that failed in its first run, unless that could be for want of the tests that were left
 * out. Those may fill a service or leave a file, and an old test that needs them fails alone on the base too.
 */
export function earlyStrike(
  brief: Brief & { change: Change },
  runs: StepRuns,
  onBase: Run,
  { part, run, alarmed }: FirstRun,
): JudgedStep | undefined {
  const { change, dispatch } = brief;
  const { step } = runs;
  const [base, version] = [{ version: whole(change, 'base'), run: onBase }, whole(change, 'claim')];
  if (dispatch.repository?.services?.length) return undefined;
  // A test that fails as the claim has it is a strike however it ends in the base's wording.
  const comparison: Comparison = { brief, step, runs, base, guarded: base, claimed: { version, run }, lent: [] };
  const failing = rowsOf(comparison)
    .map((row) => judgeTest(comparison, row))
    .filter((test) => test.fate === 'added failing' || test.fate === 'broken')
    // A runner may run more than was named, and those may fail for want of the rest of their unit.
    .filter(({ claimed }) => alarmed?.some(({ id }) => id === claimed.result?.id) ?? true);
  const [added = [], old = []] = [true, false].map((is) => failing.filter(({ fate }) => (fate !== 'broken') === is));
  const isInDoubt = (test: JudgedTest): boolean =>
    lacksIn(test.claimed.message).length > 0 ||
    isKnownToWaver(comparison, test) ||
    // What the base did not get to is not new.
    breakdownAround(onBase.report, test.unit) !== undefined ||
    mayBeUnreached(change, onBase, test.unit);
  if (failing.length === 0 || failing.some(isInDoubt)) return undefined;
  if (stepsBefore(step, brief.steps).some((earlier) => runs.of(earlier).on(version).failure)) return undefined;
  const ids = old.map((test) => test.claimed.result?.id ?? test.unit);
  // After an alarm, a new test has failed with all that comes before it, and nothing can save the claim.
  const isLost = alarmed && added.length > 0;
  if (!isLost && !passAloneOnBase(runs, base, { version, run: part }, ids)) return undefined;

  const isOwn = old.every((test) => isWrittenIn(change, test));
  const retries = isOwn ? { options: {}, ms: 0 } : undefined;
  const suspects = added.length > 0 ? [] : old.map((row) => ({ row, cell: row.claimed }));
  if (recovering(comparison, { version, run: part, retries }, base, suspects).size > 0) return undefined;

  const note = alarmed
    ? 'The suite was ended at the first failure in a changed file of tests, so others may fail too.'
    : `Only ${some([...unitsIn(part.report)])} ran, since the changed tests go first. A test must set up what it needs of any other file of tests.`;
  return {
    comparison: { ...comparison, guarded: { version, run: part }, claimed: { version, run: part } },
    tests: failing,
    remarks: together([strikeFor(comparison, failuresOf(failing)), { notes: [note] }]),
  };
}
