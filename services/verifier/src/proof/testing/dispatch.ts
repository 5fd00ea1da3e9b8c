import type { Dispatch, DispatchedStep, RunResult } from '@countersign/contracts/run';

export const dispatchOf = (steps: DispatchedStep[], rest: Partial<Dispatch> = {}): Dispatch => ({
  ...{ task_id: 'postage', claim: 1, run: 1, pool: 'default', steps, outward: false },
  gates: { modes: {}, waivers: [], scopes: [] },
  ...rest,
});

/** `verified`, `rejected`, `inconclusive`, or the disclosures that hold the claim. */
export function outcomeOf({ outcome, disclosures }: RunResult) {
  if (outcome === 'passed') return disclosures.map(({ code }) => code).join() || 'verified';
  return outcome === 'failed' ? 'rejected' : outcome;
}
