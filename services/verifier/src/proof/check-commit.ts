import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Finding } from '@countersign/contracts/finding';
import type { Dispatch, DispatchedStep, RunResult, StepResult } from '@countersign/contracts/run';
import { redact } from '@countersign/gates/redact';
import type { CleanContext } from '../clean-context';
import { needsCheckout, untilSettled } from '../steps/steps';
import { checkOutside } from './check-outside';
import type { ClaimedChange } from './claimed-change';
import { excuseCrashTests } from './crash-tests';
import { demonstration, type PassedStep } from './demonstration';
import { runInOrder } from './in-order';
import { installChanges } from './ownership/install-changes';
import { proveStep, runAlone } from './prove-step';
import { asTestIfItIsOne, makeReady, type ReadyStep } from './ready-step';
import { newlyAwareOfRunner } from './ownership/runner-awareness';
import { sharesCheckout, Trial } from './trial';
import { some } from './wording';

/** Runs the steps of a claim that the gates' `findings` leave a chance, and works out what it must disclose. */
export async function checkCommit(
  dispatch: Dispatch,
  change: ClaimedChange,
  findings: Finding[],
  context: CleanContext,
  signal: AbortSignal,
): Promise<RunResult> {
  const { commit } = dispatch;
  const ready = (step: DispatchedStep): Promise<ReadyStep> => makeReady(asTestIfItIsOne(step), change);
  const steps = await Promise.all(dispatch.steps.map((step) => (needsCheckout(step) ? ready(step) : step)));
  const inCheckout = steps.filter(needsCheckout);
  const groups = [
    ...[false, true].map((byMaker) => inCheckout.filter((step) => sharesCheckout(step) && step.by_maker === byMaker)),
    ...inCheckout.filter((step) => !sharesCheckout(step)).map((step) => [step]),
  ];
  const trials = new Map<ReadyStep, Trial>();
  for (const group of groups) {
    const trial = new Trial({ context, change, commit, signal, steps: inCheckout }, group);
    for (const step of group) trials.set(step, trial);
  }
  const passed: PassedStep[] = [];

  async function check(step: ReadyStep): Promise<StepResult> {
    const trial = trials.get(step);
    if (!trial) return checkOutside(step, context, { commit, signal });
    let attempts = 0;
    return untilSettled(step, signal, async () => {
      if (dispatch.recheck) return runAlone(step, await trial.guarded(), trial.before(step), attempts++ > 0);
      const proof = await proveStep(step, trial, attempts++ > 0);
      if (proof.result.status === 'passed' && !step.soft) passed.push({ ...proof, step, trial });
      return proof.result;
    });
  }

  try {
    const result = await runInOrder(steps, check);
    if (result.outcome !== 'passed' || dispatch.recheck) return { ...result, findings };
    const disclosures = [
      ...passed.flatMap((each) => each.disclosures),
      ...testsChanged('Install scripts, package patches or overrides changed', installChanges(change.changes)),
      ...testsChanged('The product now asks whether it is under test', newlyAwareOfRunner(change)),
      ...(await demonstration(dispatch, passed)),
    ];
    return { ...result, findings: await excuseCrashTests(findings, passed), disclosures: onePerCode(disclosures) };
  } finally {
    await context.chores.leave(() => Promise.all([...new Set(trials.values())].map((trial) => trial.dispose())));
  }
}

const testsChanged = (what: string, places: string[]): Disclosure[] =>
  places.length > 0 ? [{ code: 'tests_changed', detail: redact(`${what}: ${some(places)}.`) }] : [];

const DETAILS_PER_CODE = 5;

const onePerCode = (disclosures: Disclosure[]): Disclosure[] =>
  [...new Set(disclosures.map(({ code }) => code))].map((code) => {
    const details = new Set(disclosures.filter((each) => each.code === code).map(({ detail }) => detail));
    const rest = details.size > DETAILS_PER_CODE ? ` And ${details.size - DETAILS_PER_CODE} more.` : '';
    return { code, detail: [...details].slice(0, DETAILS_PER_CODE).join(' ') + rest };
  });
