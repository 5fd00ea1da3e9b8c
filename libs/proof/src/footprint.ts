import type { Brief, ReadyStep } from './brief';
import type { Run } from './runs';

/** What a whole run was seen to use of its checkout, with the set-up and the steps before it. It is plain data. */
export interface Footprint {
  /** Git's history or index was read, so another commit of the same tree may end otherwise. */
  history: boolean;
}

/**
 * Those of the changed `paths` on which a whole run of a step may depend: had it been given the other side's text of
 * any of the rest, or gone without it, it would have ended as it did.
 */
export const readAmong = (_brief: Brief, _step: ReadyStep, _run: Run, paths: string[]): string[] => paths;
