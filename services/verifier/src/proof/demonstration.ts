import type { Disclosure } from '@countersign/contracts/disclosure';
import type { Dispatch } from '@countersign/contracts/run';
import { expectationsOf } from '@countersign/contracts/step';
import { testsWith } from '../runners/report';
import { needsCheckout } from '../steps/steps';
import type { ReadyStep } from './run-step';
import { type StepRun, succeeded } from './step-run';
import { counterparts } from './test-identity';
import type { Trial } from './trial';

/** A hard step that passed in a checkout. */
export interface PassedStep {
  step: ReadyStep;
  trial: Trial;
  turnedGreen: boolean;
}

/** Asks what shows that a passing claim changed anything. It runs no more than it must to find out. */
export async function demonstration(dispatch: Dispatch, passed: PassedStep[]): Promise<Disclosure[]> {
  // Steps that look at a deployed system cannot be run on the base's code, so alone they leave nothing to say.
  if (passed.length === 0 || (dispatch.review && !dispatch.outward)) return [];
  const seesCommit = dispatch.steps
    .filter((step) => !step.soft && !step.by_maker && !needsCheckout(step))
    .some((step) => [step.command, ...expectationsOf(step)].some((text) => text.includes('{{commit}}')));
  const assigners = passed.filter(({ step }) => !step.by_maker);
  if (seesCommit || assigners.some(({ turnedGreen }) => turnedGreen) || (await anyOf(assigners, failsOnBase)))
    return [];

  const makers = passed.filter(({ step }) => step.by_maker);
  const shownByMaker =
    makers.some(({ turnedGreen }) => turnedGreen) ||
    (await anyOf(makers, failsOnBase)) ||
    (await anyOf(passed, failsOnBaseWithNewTests));
  if (shownByMaker) {
    const detail = "Only a maker's own tests or steps go from red to green. The assigner's pass on the base too.";
    return dispatch.outward ? [{ code: 'self_authored_steps', detail }] : [];
  }
  const detail =
    "Nothing goes from red to green: every hard step, and every test the claim added, passes on the base's code too.";
  return dispatch.review ? [] : [{ code: 'change_not_demonstrated', detail }];
}

async function anyOf(steps: PassedStep[], test: (step: PassedStep) => Promise<boolean>): Promise<boolean> {
  for (const step of steps) if (await test(step)) return true;
  return false;
}

/** A test step has been compared with the base already. */
const failsOnBase = async ({ step, trial }: PassedStep): Promise<boolean> =>
  step.type === 'command' && !succeeded(await trial.onBase(step));

async function failsOnBaseWithNewTests({ step, trial }: PassedStep): Promise<boolean> {
  const run = await (await trial.reversed())?.run(step, trial.before(step));
  if (!run) return false;
  if (!run.report || run.cutOff) return !succeeded(run);
  return hasNewFailure(run, trial.isMakersToWrite(step) ? undefined : await trial.onBase(step));
}

function hasNewFailure({ report }: StepRun, base: StepRun | undefined): boolean {
  const same = counterparts(base?.report, report);
  const old = new Set(testsWith(base?.report, 'failed').map(({ id }) => same.get(id)));
  return (
    testsWith(report, 'failed').some((test) => !old.has(test)) ||
    [...(report?.broken.keys() ?? [])].some((unit) => !base?.report?.broken.has(unit))
  );
}
