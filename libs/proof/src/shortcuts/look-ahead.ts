import { type Brief, type Change, isSelfContained } from '../brief';
import type { JudgedStep } from '../judge-step';
import { newFailuresIn } from '../new-failures';
import { type Covered, keyOfSpot } from '../report';
import { type Results, type Run, type RunRequest, RunsNeeded, StepRuns, tentatively, Unable } from '../runs';
import { whole } from '../versions/version';
import type { Alarm } from './alarms';
import { asClaimed, carriedRun } from './carried-runs';
import { alarmFor, earlyStrike, type FirstRun, firstRun } from './first-run';
import { deriveOnce } from './pieces';
import { controlOf } from './reversed-runs';
import { isWorthNarrowing, unitsIn } from './units';

/** Each guess costs a judgement. */
const MOST_GUESSES = 5;

/** What can be done while the claim's whole runs are still to come. */
export interface Outlook {
  /** Runs that may make those needless. */
  first: RunRequest[];
  /** Runs that will be asked for afterwards, unless those bring a surprise. */
  ahead: RunRequest[];
  /** By the key of a whole run of the claim, what it is to tell of before it ends. */
  alarms: Map<string, Alarm>;
  struck?: JudgedStep;
}

/**
 * Has the changed tests run first. If they pass, it takes every other test to end as it did on the base, and asks
 * what the judgement would then need, besides what it `needs` now. Nothing but a request comes of a guess.
 */
export function lookAhead(
  brief: Brief & { change: Change },
  results: Results,
  needs: RunsNeeded,
  neededAfter: (assumed: Results) => RunsNeeded | undefined,
): Outlook {
  const [base, claim] = [whole(brief.change, 'base'), whole(brief.change, 'claim')];
  const outlook: Outlook = { first: [], ahead: [], alarms: new Map() };
  const assumed = new Map(results);
  const firstUnits = new Map<string, Set<string>>();
  let [isSlow, isPromising] = [false, true];

  for (const step of brief.steps.filter(isSelfContained)) {
    const runs = new StepRuns(step, results);
    const onBase = runs.peek(base);
    if (!onBase) outlook.ahead.push(runs.request(base));
    isSlow ||= onBase !== undefined && isWorthNarrowing(brief, step, onBase);
    if (!onBase || runs.peek(claim)) continue;
    const carried = tentatively(() => carriedRun(brief, runs));
    if (carried && !(carried instanceof RunsNeeded)) continue;

    const alarm = alarmFor(brief, runs, onBase);
    if (alarm && !runs.soFar(alarm)) outlook.alarms.set(runs.request(claim).key, alarm);
    const first = tentatively(() => firstRun(brief, runs, onBase));
    const struck = first && 'part' in first ? tentatively(() => earlyStrike(brief, runs, onBase, first)) : first;
    if (struck instanceof RunsNeeded) outlook.first.push(...struck.requests);
    else if (struck && !(struck instanceof Unable)) return { ...outlook, struck };
    const passed =
      first && 'part' in first && !first.alarmed && newFailuresIn(first.part, brief).length === 0 ? first : undefined;
    const guess = tentatively(() => guessAt(brief, runs, onBase, passed));
    if (guess instanceof RunsNeeded) outlook.ahead.push(...guess.requests);
    else if (!(guess instanceof Unable)) assumed.set(runs.request(claim).key, guess);
    if (passed) firstUnits.set(step.name, unitsIn(passed.part.report));
    isPromising &&= first === passed && 'report' in guess;
  }
  if (!isSlow || !isPromising) return outlook;

  // A guess at a whole run has the coverage of a few tests alone, so it would have all others run on mutants for nothing.
  const isGuessing = assumed.size > results.size;
  function isLikely({ step, version, only, vouched, patch, attempt }: RunRequest): boolean {
    if (!isSelfContained(step)) return false;
    if (!isGuessing) return true;
    if (version?.isClaim && attempt) return false;
    if (!only) return !patch && !version?.isClaim;
    return Boolean(vouched) || only.every(({ unit }) => firstUnits.get(step.name)?.has(unit));
  }
  for (let depth = 0, needed = isGuessing ? neededAfter(assumed) : needs; needed && depth < MOST_GUESSES; depth++) {
    const [request] = needed.requests;
    if (!request || !isLikely(request)) break;
    outlook.ahead.push(request);
    needed = needed.guess && neededAfter(assumed.set(request.key, needed.guess));
  }
  return outlook;
}

/** The claim's whole run, if it goes as the base's did but for the first run. Only the claim's own tests run its change. */
function guessAt(brief: Brief & { change: Change }, runs: StepRuns, base: Run, first?: FirstRun): Run {
  const { change } = brief;
  const run = first?.run ?? asClaimed(brief, base);
  const control = first && controlOf(brief, base, run);
  const seen = control ? runs.on(whole(change, 'claim'), control).report.coverage : [];
  return deriveOnce(brief, run, 'guess', () => {
    const unseen = [...change.edits].flatMap(([path, { code }]) =>
      (code?.functions ?? []).flatMap(({ entry }): [string, Covered][] =>
        entry ? [[keyOfSpot(path, entry), { units: new Set(), shapes: [] }]] : [],
      ),
    );
    return { ...run, footprint: base.footprint, report: { ...run.report, coverage: new Map([...unseen, ...seen]) } };
  });
}
