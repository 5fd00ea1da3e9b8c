import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Finding } from '@countersign/contracts/finding';
import type { RunResult, StepResult } from '@countersign/contracts/run';
import { awaitsRun } from '@countersign/gates/policy';
import { checkoutHolds, neededPart, withAbsentParts } from './absent-parts';
import type { Brief, Change } from './brief';
import { excuseUnasserting } from './unasserting-tests';
import { judgeChange } from './judge-change';
import { inCombination, mendedBy } from './judge-combination';
import { type JudgedStep, judgeStep } from './judge-step';
import { type Hold, toDisclosures } from './remarks';
import { type Results, type Run, type RunRequest, RunsNeeded, StepRuns, tentatively, Unable } from './runs';
import { carriedRuns } from './shortcuts/carried-runs';
import { lookAhead } from './shortcuts/look-ahead';
import { holdsOf, leftUnfixed, struckForOldFailures, toResult } from './step-result';
import { type HeldOutcome, heldTests } from './tests/held-tests';
import { counted, some } from './wording';

type Stop = Pick<RunResult, 'outcome' | 'reason'>;

export interface Judged {
  verdict: RunResult;
  /** What stood for the claim's whole runs, and may serve as the base's runs of later claims. */
  carried?: [RunRequest, Run][];
  /** For whoever must decide on `tests_changed`. */
  held?: HeldOutcome[];
}

/** `runs` come in the order in which to start them. */
export type Next = { runs: RunRequest[] } | Judged;

const isCompared = (brief: Brief): brief is Brief & { change: Change } => Boolean(brief.change?.edits.size);

/** Given a claim, the gates' findings on it and the runs so far: the runs to make next, or the verdict. */
export function prove(brief: Brief, findings: Finding[], results: Results): Next {
  const told = (verdict: RunResult): RunResult => withAbsentParts(brief, results, heldToFindings(verdict));
  const stop = stopBeforeRuns(brief, findings);
  if (stop) return { verdict: told(unchecked(brief, stop, findings)) };

  const judge = (known: Results): Judged | RunsNeeded | Unable =>
    tentatively(() => {
      const carried = isCompared(brief) ? carriedRuns(brief, known) : [];
      const all = new Map([...known, ...carried.map(([{ key }, run]) => [key, run] as const)]);
      const { held, ...verdict } = judgeClaim(brief, findings, all);
      return { verdict, carried, held };
    });
  const judged = judge(results);
  if (judged instanceof Unable)
    return { verdict: withAbsentParts(brief, results, unchecked(brief, discreetly(judged), findings)) };
  if (!(judged instanceof RunsNeeded)) return { ...judged, verdict: told(judged.verdict) };
  if (!isCompared(brief)) return { runs: judged.requests };

  const { first, ahead, alarms, struck } = lookAhead(brief, results, judged, (assumed) => {
    const guessed = judge(assumed);
    return guessed instanceof RunsNeeded ? guessed : undefined;
  });
  if (struck) {
    const { steps, ...rest } = unchecked(brief, { outcome: 'failed' }, findings);
    const result = toResult(struck);
    return { verdict: told({ ...rest, steps: steps.map((step) => (step.name === result.name ? result : step)) }) };
  }
  const needed = judged.requests.map((request) => ({ ...request, alarm: alarms.get(request.key) }));
  const all = [...first, ...needed, ...ahead.map((request) => ({ ...request, ahead: true }))];
  return { runs: all.filter(({ key }, at) => all.findIndex((other) => other.key === key) === at) };
}

function stopBeforeRuns(brief: Brief, findings: Finding[]): Stop | undefined {
  if (findings.some((finding) => finding.blocking && !awaitsRun(finding, brief.dispatch.gates)))
    return { outcome: 'failed' };
  const reason = neededPart(brief);
  return reason ? { outcome: 'inconclusive', reason } : undefined;
}

/** Why a hidden step could not run may quote it. A set-up that the claim broke comes before its files are laid in. */
const discreetly = ({ outcome, reason, step }: Unable): Stop =>
  step.hidden && outcome === 'inconclusive'
    ? { outcome, reason: `The hidden step ${step.name} could not be checked. Its result says why.` }
    : { outcome, reason };

/** The verdict on a claim of which no step has run. */
export const unchecked = (
  { steps }: Pick<Brief, 'steps'>,
  { outcome, reason }: Stop,
  findings: Finding[] = [],
): RunResult => ({
  outcome,
  reason,
  steps: steps.map(({ name }) => ({ name, status: 'not_run' })),
  findings,
  disclosures: [],
});

function judgeClaim(brief: Brief, findings: Finding[], results: Results): RunResult & Pick<Judged, 'held'> {
  const { dispatch, change } = brief;
  const { steps, stop } = judgeInOrder(brief, results);
  const hard = steps.filter((step): step is JudgedStep => 'remarks' in step && !step.comparison.step.soft);
  const flaky = hard.flatMap(({ comparison, remarks }) => (comparison.step.hidden ? [] : remarks.flakyOnBase));
  const verdict = (outcome: RunResult['outcome'], finish = (step: JudgedStep): JudgedStep => step): RunResult => ({
    outcome,
    steps: steps.map((step) => ('remarks' in step ? toResult(finish(step)) : step)),
    findings,
    disclosures: [],
    ...(flaky.length > 0 && { flaky_on_base: [...new Set(flaky)] }),
  });
  if (stop) return { ...verdict(stop.outcome), ...discreetly(stop) };
  if (hard.some(({ remarks }) => remarks.strike)) return verdict('failed');
  if (!change || dispatch.recheck) return verdict('passed');

  const compared = hard.filter(({ comparison }) => comparison.versions);
  const disclosed = (holds: Hold[]): Disclosure[] =>
    toDisclosures([...checkoutHolds(brief), ...compared.flatMap(holdsOf), ...holds], [...change.edits.keys()]);
  if (dispatch.combination) return { ...verdict('passed'), disclosures: disclosed([]) };

  const { shown, evidence, holds, fixedNothing } = judgeChange(brief, change, compared);
  if (fixedNothing && hard.some(leftUnfixed)) return verdict('failed', struckForOldFailures);
  const mended = compared.flatMap(mendedBy);
  return {
    ...verdict('passed'),
    findings: excuseUnasserting(findings, change, compared, evidence),
    disclosures: disclosed(holds),
    ...(mended.length > 0 && { mended: [...new Set(mended)] }),
    shown,
    evidence,
    held: heldTests(compared),
  };
}

/** Judges every step, also after a failure, so that one strike tells the maker all there is to fix. */
function judgeInOrder(brief: Brief, results: Results): { steps: (JudgedStep | StepResult)[]; stop?: Unable } {
  const steps: (JudgedStep | StepResult)[] = [];
  let [stop, isStruck]: [Unable | undefined, boolean] = [undefined, false];
  for (const step of brief.steps) {
    const notRun = { name: step.name, status: 'not_run' } as const;
    try {
      const judged = stop ? undefined : inCombination(judgeStep(brief, new StepRuns(step, results)));
      steps.push(judged ?? notRun);
      isStruck ||= judged?.remarks.strike !== undefined && !step.soft;
    } catch (thrown) {
      if (!(thrown instanceof Unable)) throw thrown;
      steps.push({ ...notRun, notes: [thrown.reason] });
      // A failure stands, whatever could not be checked after it.
      if (step.soft || isStruck) continue;
      stop = thrown;
    }
  }
  return { steps, stop };
}

function heldToFindings(result: RunResult): RunResult {
  const blocking = result.findings.filter((finding) => finding.blocking);
  if (blocking.length === 0 || result.outcome === 'inconclusive') return result;
  const places = some(blocking.map(({ code, path, line }) => `${code} at ${path}:${line}`));
  const reason = result.reason ?? `The diff has ${counted(blocking.length, 'blocking finding')}: ${places}.`;
  return { ...result, outcome: 'failed', reason, disclosures: [], shown: undefined, evidence: undefined };
}
