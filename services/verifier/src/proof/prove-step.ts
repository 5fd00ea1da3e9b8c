import type { Disclosure } from '@countersign/contracts/disclosure';
import type { StepResult } from '@countersign/contracts/run';
import { type Judgement, judgeAlone, judgeStep, ONLY_AS_CLAIMED, type Runs } from './judge-step';
import type { Lane } from './lane';
import { isMakersToWrite, namesNewTests, namesOldTests } from './named-tests';
import type { ReadyStep } from './ready-step';
import { disturbance, Retry } from './second-look';
import { cleaned, toResult } from './step-result';
import type { StepRun } from './step-run';
import { newlyRewritten } from './subversion';
import type { Trial } from './trial';
import { some } from './wording';

export interface Proof {
  result: StepResult;
  disclosures: Disclosure[];
  runs: Runs;
  /** One of the base's own tests went from red to green. */
  turnedGreen: boolean;
}

/** Runs a step on each version of the repository that has a say in it. `again` is for a step that is being polled. */
export async function proveStep(step: ReadyStep, trial: Trial, again: boolean): Promise<Proof> {
  const { change } = trial;
  const run = (lane: Lane): Promise<StepRun> => (again ? lane.rerun(step) : lane.run(step, trial.before(step)));
  const { onlyAddsTests } = await trial.versions();
  const makers = await isOnlyTheMakers(step, trial);
  // Only per-test results tell the base's tests from added ones, so a command gains nothing from a run without those.
  const [first, second] =
    makers || (step.type === 'command' && onlyAddsTests)
      ? [await trial.permitted()]
      : [await trial.guarded(), await trial.claimed()];

  const attempt = await run(first);
  const needsBase = !makers && (step.type === 'test' || attempt.rewritten.length > 0);
  const base = needsBase ? await trial.onBase(step) : undefined;
  const retry = new Retry(step, base);
  const guarded = await retry.of(attempt, first, change.touched);
  const runs = { base, guarded, claimed: second && (await retry.of(await run(second), second)) };

  const strict = await judge(step, runs, trial);
  const judgement = (strict.shortfall && second && (await judgeLeniently(step, runs, trial, run))) || strict;
  const without = judgement.shortfall && (await disturbance(step, trial, runs));
  if (without) return proveStep({ ...step, without }, trial, false);
  // Some tests write their output over a committed file, so rewritten data is no proof of foul play.
  const overwritten = newlyRewritten(guarded, base);
  if (overwritten.length > 0) judgement.testsChanged.push(`the run wrote over ${some(overwritten)}`);
  if (makers && !onlyAddsTests && (!guarded.report || namesOldTests(step, change))) {
    judgement.testsChanged.push(ONLY_AS_CLAIMED);
  }

  const reasons = judgement.testsChanged.map((reason) => ({ code: 'tests_changed', reason }) as const);
  const flaky = { code: 'flaky', reason: `failed, then passed on one retry: ${some([...retry.flaky])}` } as const;
  const disclosures = [...reasons, ...(retry.flaky.size > 0 ? [flaky] : [])].map(({ code, reason }) => {
    if (step.hidden) judgement.notes.push(reason);
    return { code, detail: `Step ${step.name}: ${step.hidden ? 'see its result' : cleaned(judgement.run, reason)}.` };
  });
  return { result: toResult(step.name, judgement), disclosures, runs, turnedGreen: judgement.turnedGreen };
}

/** The step is about tests that the maker was to write, and on the base it runs none. */
async function isOnlyTheMakers(step: ReadyStep, trial: Trial): Promise<boolean> {
  if (step.type !== 'test') return false;
  if (isMakersToWrite(step, trial.change)) return true;
  if (!namesNewTests(step, trial.change)) return false;
  const { report } = await trial.onBase(step);
  return !report?.tests.size && ![...(report?.broken.keys() ?? [])].some((unit) => trial.change.base.has(unit));
}

/** A claim that edits a protected file is excused nothing by its own version of the tests. */
async function judge(step: ReadyStep, runs: Runs, trial: Trial): Promise<Judgement> {
  const { protectedEdits, onlyAddsTests } = await trial.versions();
  const edits = { touched: trial.change.touched, onlyAddsTests };
  const judgement = judgeStep(step, runs, edits);
  if (protectedEdits.length === 0 || judgement.testsChanged.length === 0) return judgement;
  const strict = judgeStep(step, { ...runs, claimed: undefined }, edits);
  const note = `It ran with the base's version of what the contract protects: ${some(protectedEdits)}.`;
  return strict.shortfall ? { ...strict, notes: [note] } : judgement;
}

/** A fix may lie in a file that could be either product or helper. So may a bent assertion, and a person must tell which. */
async function judgeLeniently(
  step: ReadyStep,
  runs: Runs,
  trial: Trial,
  run: (lane: Lane) => Promise<StepRun>,
): Promise<Judgement | undefined> {
  const lane = await trial.lenient();
  const judgement = lane && (await judge(step, { ...runs, guarded: await run(lane) }, trial));
  if (!judgement || judgement.shortfall) return undefined;
  const { doubtful } = await trial.versions();
  judgement.testsChanged.push(`passes only with the claim's ${some(doubtful)}, which tests can use`);
  return judgement;
}

/** Runs a step where there is no base to compare with: outside a repository, or in a recheck. */
export async function runAlone(step: ReadyStep, lane: Lane, earlier: ReadyStep[], again: boolean): Promise<StepResult> {
  return toResult(step.name, judgeAlone(step, again ? await lane.rerun(step) : await lane.run(step, earlier)));
}
