import type { DispatchedStep, RunResult, StepResult } from '@countersign/contracts/run';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';

export const notRun = ({ name }: DispatchedStep): StepResult => ({ name, status: 'not_run' });

/** The outcome for an error that says why a claim is wrong or cannot be checked. Any other error is thrown on. */
export function outcomeOf(error: unknown): { outcome: 'failed' | 'inconclusive'; reason: string } {
  if (error instanceof ClaimFailed) return { outcome: 'failed', reason: error.message };
  if (error instanceof Inconclusive) return { outcome: 'inconclusive', reason: error.message };
  throw error;
}

/** Runs every step, also after a failure, so that one strike tells the maker all there is to fix. */
export async function runInOrder<Step extends DispatchedStep>(
  steps: Step[],
  run: (step: Step) => Promise<StepResult>,
): Promise<RunResult> {
  const result: RunResult = { outcome: 'passed', steps: [], findings: [], disclosures: [] };
  for (const step of steps) {
    try {
      const stepResult = result.reason === undefined ? await run(step) : notRun(step);
      result.steps.push(stepResult);
      if (stepResult.status === 'failed' && !step.soft) result.outcome = 'failed';
    } catch (error) {
      const { outcome, reason } = outcomeOf(error);
      result.steps.push({ ...notRun(step), notes: [reason] });
      // A failure stands, whatever could not be checked after it.
      if (step.soft || result.outcome === 'failed') continue;
      // Why a hidden step could not run may quote it. A failed setup comes before its files are laid in.
      const isSecret = step.hidden && outcome === 'inconclusive';
      result.outcome = outcome;
      result.reason = isSecret ? `The hidden step ${step.name} could not be checked. Its result says why.` : reason;
    }
  }
  return result;
}
