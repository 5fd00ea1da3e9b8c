import type { DispatchedStep, StepResult } from '@countersign/contracts/run';
import type { CleanContext } from '../clean-context';
import { untilSettled } from '../steps/steps';
import { Lane } from './lane';
import { runAlone } from './prove-step';
import { makeReady } from './ready-step';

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
