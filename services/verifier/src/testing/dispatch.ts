import type { Dispatch, DispatchedStep } from '@countersign/contracts/run';

export const dispatchOf = (steps: DispatchedStep[], rest: Partial<Dispatch> = {}): Dispatch => ({
  ...{ task_id: 'postage', claim: 1, run: 1, pool: 'default', steps, outward: false },
  gates: { modes: {}, waivers: [], scopes: [] },
  ...rest,
});
