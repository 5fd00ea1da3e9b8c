import type { Disclosure } from '@countersign/contracts/disclosure';
import type { StepResult } from '@countersign/contracts/run';
import { type TestReport, testsWith } from '../runners/report';
import { type Judgement, judgeAlone, judgeStep, type Runs } from './judge-step';
import type { Lane } from './lane';
import type { ReadyStep } from './run-step';
import type { StepRun } from './step-run';
import { newlyRewritten } from './subversion';
import { counterparts, isWithin } from './test-identity';
import type { Trial } from './trial';
import { counted, some } from './wording';

export interface Proof {
  result: StepResult;
  disclosures: Disclosure[];
  /** One of the base's own tests went from red to green. */
  turnedGreen: boolean;
}

const LISTED_FAILURES = 20;
const MESSAGE_BYTES = 1500;

/** Runs a step on each version of the repository that has a say in it. `again` is for a step that is being polled. */
export async function proveStep(step: ReadyStep, trial: Trial, touched: Set<string>, again: boolean): Promise<Proof> {
  const run = (lane: Lane): Promise<StepRun> => (again ? lane.rerun(step) : lane.run(step, trial.before(step)));
  const [guardedLane, claimedLane] = [await trial.guarded(), await trial.claimed()];
  const { onlyAddsTests } = await trial.versions();
  // Only per-test results can tell the base's tests from added ones, so a command has no use for a run without those.
  const asClaimed = trial.isMakersToWrite(step) || (step.type === 'command' && onlyAddsTests);
  const [first, second] = asClaimed ? [claimedLane ?? guardedLane] : [guardedLane, claimedLane];

  const runs: Runs = { guarded: await run(first) };
  const needsBase = step.type === 'test' || runs.guarded.rewritten.length > 0;
  if (needsBase && !trial.isMakersToWrite(step)) runs.base = await trial.onBase(step);

  const flaky: string[] = [];
  async function withRetry(lane: Lane, attempt: StepRun, isExcused: (unit: string) => boolean): Promise<StepRun> {
    const suspects = regressions(runs.base, attempt, step).filter(({ unit }) => !isExcused(unit));
    if (suspects.length === 0 || newlyRewritten(attempt, runs.base).length > 0) return attempt;
    const retry = await lane.rerun(step);
    if (!suspects.every(({ id }) => retry.report?.tests.get(id)?.status === 'passed')) return attempt;
    flaky.push(...suspects.map(({ id }) => id));
    return retry;
  }
  runs.guarded = await withRetry(first, runs.guarded, (unit) => touched.has(unit));
  if (second) runs.claimed = await withRetry(second, await run(second), () => false);

  const judgement = judgeStep(step, runs, touched);
  if (judgement.shortfall && (await mindsCanary(step, trial, runs))) {
    return proveStep({ ...step, unplanted: true }, trial, touched, false);
  }
  // Some tests write their output over a committed file, so rewritten data is no proof of foul play.
  const overwritten = newlyRewritten(runs.guarded, runs.base);
  if (overwritten.length > 0) judgement.testsChanged.push(`the run wrote over ${some(overwritten)}`);
  const result = toResult(step, judgement);
  const disclose = (code: Disclosure['code'], detail: string, ofHidden: string): Disclosure => ({
    code,
    detail: `Step ${step.name}: ${step.hidden ? ofHidden : cleaner(judgement.run)(detail, MESSAGE_BYTES)}.`,
  });
  const disclosures = judgement.testsChanged.map((reason) => disclose('tests_changed', reason, 'its tests changed'));
  if (flaky.length > 0) {
    const detail = `failed, then passed on one retry: ${some([...new Set(flaky)])}`;
    disclosures.push(disclose('flaky', detail, 'a test failed, then passed on one retry'));
  }
  if (step.hidden && judgement.testsChanged.length > 0)
    result.notes = [...(result.notes ?? []), ...judgement.testsChanged];
  return { result, disclosures, turnedGreen: judgement.turnedGreen };
}

/** Runs a step where there is no base to compare with: outside a repository, or in a recheck. */
export async function runAlone(step: ReadyStep, lane: Lane, earlier: ReadyStep[], again: boolean): Promise<StepResult> {
  const first = again ? await lane.rerun(step) : await lane.run(step, earlier);
  return toResult(step, judgeAlone(step, first));
}

/** Whether something that fails on the base and on the claim alike fails for the canary, as a test of formatting would. */
async function mindsCanary(step: ReadyStep, trial: Trial, { base, guarded }: Runs): Promise<boolean> {
  const failing = ({ report }: StepRun): string[] => [
    ...testsWith(report, 'failed').map(({ id }) => id),
    ...(report?.broken.keys() ?? []),
  ];
  if (step.unplanted || !base?.report?.planted) return false;
  const onClaim = new Set(failing(guarded));
  const suspects = failing(base).filter((id) => onClaim.has(id));
  if (suspects.length === 0) return false;
  const plain = (await trial.onBase({ ...step, unplanted: true })).report;
  return suspects.some((id) => plain?.tests.get(id)?.status === 'passed' || isRunning(plain, id));
}

const isRunning = (report: TestReport | undefined, unit: string): boolean =>
  !report?.broken.has(unit) && [...(report?.tests.values() ?? [])].some((test) => isWithin(test.unit, unit));

/** The failing tests that passed on the base. None when an old failure dooms the run whatever a retry shows. */
function regressions(base: StepRun | undefined, run: StepRun, step: ReadyStep): { id: string; unit: string }[] {
  const failing = [...counterparts(base?.report, run.report)].filter(([, test]) => test.status === 'failed');
  const suspects = failing.filter(([id]) => base?.report?.tests.get(id)?.status === 'passed');
  return suspects.length < failing.length && !step.must_pass ? [] : suspects.map(([, test]) => test);
}

const cleaner = (run: StepRun): NonNullable<StepRun['clean']> => run.clean ?? ((text) => text);

function toResult({ name }: ReadyStep, { run, shortfall, failures, notes }: Judgement): StepResult {
  const clean = (text: string): string => cleaner(run)(text, MESSAGE_BYTES);
  const [passed = 0, skipped = 0] = (['passed', 'skipped'] as const).map(
    (status) => testsWith(run.report, status).length,
  );
  const failed = Math.max(failures.length, testsWith(run.report, 'failed').length);
  const success = run.report
    ? { expected: 'the tests pass', actual: `${counted(passed, 'test')} passed` }
    : run.summary;
  const { expected = '', actual = '' } = shortfall ?? success ?? {};
  const listed = failures
    .slice(0, LISTED_FAILURES)
    .map(({ id, message }) => ({ id: clean(id), message: clean(message) }));
  const allNotes = [...run.notes, ...notes.map(clean)];
  return {
    name,
    status: shortfall ? 'failed' : 'passed',
    expected: clean(expected),
    actual: clean(actual),
    ...((run.report || failed > 0) && { tests: { passed, failed, skipped, failures: listed } }),
    ...(allNotes.length > 0 && { notes: allNotes }),
    ...(run.log && { log: run.log }),
  };
}
