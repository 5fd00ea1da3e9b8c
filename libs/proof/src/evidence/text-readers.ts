import { withInert } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { Checks } from './checks';
import type { Mutants } from './mutants';
import type { Patch } from './patched-runs';

/**
 * Those of some red-to-green checks that turn on what the code does, and not on how it reads. Each side's code is run
 * with the other's text in a comment, which changes the result only for a check that searches the source.
 */
export function beyondText(
  { edits }: Change,
  code: string[],
  mutants: Mutants,
  turned: Checks,
  each: boolean,
): Checks | undefined {
  const withOther = (own: 'before' | 'after', other: 'before' | 'after'): Patch =>
    Object.fromEntries(
      code.flatMap((path) => {
        const edit = edits.get(path);
        const text = edit?.code && edit[own] && withInert(path, edit[own], edit[other] ?? '');
        return text ? [[path, text]] : [];
      }),
    );
  const [patch, control] = [withOther('before', 'after'), withOther('after', 'before')];
  if (Object.keys(patch).length === 0) return turned;
  return mutants.noticing({ patch, controls: [control], over: ({ versions }) => versions?.reversed() }, turned, each);
}
