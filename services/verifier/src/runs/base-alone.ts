// What a trial and an early run need in order to run a base that no claim has come for.
import type { Dispatch, DispatchedStep } from '@countersign/contracts/run';
import type { Brief, Change, ReadyStep } from '@countersign/proof/brief';
import { whole } from '@countersign/proof/versions/version';
import type { CleanContext } from '../clean-context';
import { readEnvironment } from '../environment/claim-environment';
import type { Source } from '../workspace/mirrors';
import { ClaimMemory, type WholeRequest } from './claim-memory';

export const dispatchOnBase = ({ repository, head }: Source, steps: DispatchedStep[], bundled?: boolean): Dispatch => ({
  task_id: 'base',
  claim: 1,
  run: 1,
  pool: 'default',
  steps,
  commit: head,
  bundled,
  repository,
  gates: { modes: {}, waivers: [], scopes: [] },
  outward: false,
});

/** In a change that changes nothing, the base would pass for the claim. */
export const baseRequest = (step: ReadyStep, change: Change): WholeRequest => ({
  key: step.name,
  step,
  version: { ...whole(change, 'base'), isClaim: false },
});

export const memoryOfBase = async (
  context: CleanContext,
  brief: Brief & { change: Change },
  source: Source,
  signal: AbortSignal,
): Promise<ClaimMemory> =>
  new ClaimMemory(context.baseRuns, brief, source, await readEnvironment(context, brief, source, signal), signal);
