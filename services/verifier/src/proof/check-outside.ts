import type { DispatchedStep, StepResult } from '@countersign/contracts/run';
import type { CleanContext } from '../clean-context';
import { type Layout, resolveTestPaths } from '../runners/test-path';
import { untilSettled } from '../steps/steps';
import { Lane } from './lane';
import { runAlone } from './prove-step';
import type { ReadyStep } from './run-step';

/** Turns the paths of a test step into a command, given the files that it will run among. */
export async function makeReady(step: DispatchedStep, { files, read }: Layout): Promise<ReadyStep> {
  if (step.type !== 'test') return step;
  const own = new Map(Object.entries(step.files ?? {}));
  const layout = { files: [...own.keys(), ...files], read: async (path: string) => own.get(path) ?? read(path) };
  return { ...step, ...(await resolveTestPaths(step.command, layout)) };
}

/** Runs a step that has no checkout. */
export function checkOutside(
  step: DispatchedStep,
  context: CleanContext,
  place: { commit?: string; signal: AbortSignal },
): Promise<StepResult> {
  if (step.type !== 'test') return context.steps.run(step, place);
  return untilSettled(step, place.signal, async () => {
    const lane = new Lane({ context, ...place, files: [], open: () => context.checkouts.empty() });
    const ready = await makeReady({ ...step, checkout: false }, { files: [], read: async () => '' });
    return runAlone(ready, lane, [], false).finally(() => lane.dispose());
  });
}
