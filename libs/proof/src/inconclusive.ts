export type Culprit = 'tool' | 'setup' | 'service' | 'network';

/** The claim could not be checked, through no fault of its maker. It costs no strike and is tried again. */
export class Inconclusive extends Error {
  override readonly name = 'Inconclusive';
  /** What is at fault, where that is not the checkout or the worker. */
  readonly culprit?: Culprit;
}

/** A step needs a program that neither the pool nor the repository's setup provides. */
export class MissingTool extends Inconclusive {
  override readonly culprit = 'tool';
}

/** The claim is wrong before any step runs: an unknown commit, no change, a conflict, a setup that it broke. */
export class ClaimFailed extends Error {
  override readonly name = 'ClaimFailed';
}

/** The outcome for an error that says why a claim is wrong or cannot be checked. Any other error is thrown on. */
export function outcomeOf(error: unknown): { outcome: 'failed' | 'inconclusive'; reason: string } {
  if (error instanceof ClaimFailed) return { outcome: 'failed', reason: error.message };
  if (error instanceof Inconclusive) return { outcome: 'inconclusive', reason: error.message };
  throw error;
}
