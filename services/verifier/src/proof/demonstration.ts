import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Dispatch } from '@countersign/contracts/run';
import { expectationsOf } from '@countersign/contracts/step';
import { isWithin } from '@countersign/repo/paths/is-within';
import { testsWith } from '@countersign/proof/report';
import { needsCheckout } from '../steps/steps';
import { namesNewTests } from './named-tests';
import type { Proof } from './prove-step';
import type { ReadyStep } from './ready-step';
import { type StepRun, succeeded } from './step-run';
import { counterparts } from './test-identity';
import type { Trial } from './trial';

/** A hard step that passed in a checkout. */
export interface PassedStep extends Proof {
  step: ReadyStep;
  trial: Trial;
}

/** Asks what shows that a passing claim changed anything. It runs no more than it must to find out. */
export async function demonstration(dispatch: Dispatch, passed: PassedStep[]): Promise<Disclosure[]> {
  if (dispatch.review && !dispatch.outward) return [];
  // A step outside the checkout passes or fails whatever the commit holds, unless it names the commit.
  const seesCommit = dispatch.steps
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .some((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));
  const assigners = passed.filter(({ step }) => !step.by_maker);
  if (seesCommit || assigners.some(({ turnedGreen }) => turnedGreen) || (await someStep(assigners, failsOnBase)))
    return [];

  const makers = passed.filter(({ step }) => step.by_maker);
  const shownByMaker =
    makers.some(({ turnedGreen }) => turnedGreen) ||
    (await someStep(makers, failsOnBase)) ||
    (await someStep(passed, failsOnBaseWithNewTests));
  if (shownByMaker) {
    const detail = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
    return dispatch.outward ? [{ code: 'self_authored_steps', detail }] : [];
  }
  const detail =
    passed.length > 0
      ? "Nothing goes from red to green: every hard step, and every test the claim added, passes on the base's code too."
      : 'No hard step looks at the claimed commit: none runs in its checkout or names {{commit}}.';
  return dispatch.review ? [] : [{ code: 'change_not_demonstrated', detail }];
}

async function someStep(steps: PassedStep[], test: (step: PassedStep) => Promise<boolean>): Promise<boolean> {
  for (const step of steps) if (await test(step)) return true;
  return false;
}

/** A test step has been compared with the base already, and a command that names a new test fails there for want of it. */
const failsOnBase = async ({ step, trial }: PassedStep): Promise<boolean> =>
  step.type === 'command' && !namesNewTests(step, trial.change) && !succeeded(await trial.onBase(step));

/** The step on the base's code under the claim's tests, when those differ. */
export const withNewTestsOnBase = async ({ step, trial }: PassedStep): Promise<StepRun | undefined> =>
  (await trial.reversed())?.run(step, trial.before(step));

/** Whether a test that passes on the claim's code fails on the base's, where the base's own tests do not. */
async function failsOnBaseWithNewTests(passed: PassedStep): Promise<boolean> {
  const { runs } = passed;
  const run = await withNewTestsOnBase(passed);
  if (!run) return false;
  if (!run.report || run.cutOff) return !succeeded(run);

  const [base, claimed] = [runs.base?.report, (runs.claimed ?? runs.guarded).report];
  const onClaim = counterparts(run.report, claimed);
  const isGreenUnit = (unit: string): boolean => testsWith(claimed, 'passed').some((test) => isWithin(test.unit, unit));
  return (
    testsWith(run.report, 'failed').some(({ id }) => onClaim.get(id)?.status === 'passed') ||
    [...run.report.broken.keys()].some((unit) => !base?.broken.has(unit) && isGreenUnit(unit))
  );
}
