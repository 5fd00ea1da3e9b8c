import { applySplices, withInert } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { Patch } from './patched-runs';
import type { Mutant } from './step-mutants';

/**
 * The claim with what changed outside its functions put back. Its functions and new names stay if it `keepsFunctions`,
 * and otherwise all its code goes. Each side has the other's text in a comment, so that a search of the source
 * cannot tell the mutant from its control. Undefined where no file is in a language that is parsed.
 */
export function outsideMutant({ edits }: Change, code: string[], keepsFunctions: boolean): Mutant | undefined {
  const [patch, control]: [Patch, Patch] = [{}, {}];
  for (const path of code) {
    const { before = '', after, code: parsed } = edits.get(path) ?? {};
    if (!parsed || after === undefined) continue;
    const putBack = keepsFunctions ? applySplices(after, parsed.outside) : before;
    patch[path] = withInert(path, putBack, after) ?? putBack;
    control[path] = withInert(path, after, before) ?? after;
  }
  const isParsed = Object.keys(patch).length > 0;
  return isParsed ? { patch, controls: [control], over: ({ versions }) => versions?.reversed() } : undefined;
}
