import type { Change } from '../brief';
import type { Checks } from './checks';
import type { Mutants } from './mutants';
import type { Patch } from './patched-runs';

/**
 * Those of some red-to-green checks that turn on what the code does, and not on how it reads. Each side's code is run
 * with the other's text lying idle in it, which changes the result only for a check that searches the source.
 */
export function beyondText(
  { edits }: Change,
  code: string[],
  mutants: Mutants,
  turned: Checks,
  each: boolean,
): Checks | undefined {
  const [patch, control]: [Patch, Patch] = [{}, {}];
  for (const path of code) {
    const { disguised } = edits.get(path) ?? {};
    if (disguised) [patch[path], control[path]] = [disguised.before, disguised.after];
  }
  if (Object.keys(patch).length === 0) return turned;
  return mutants.noticing({ patch, controls: [control], over: ({ versions }) => versions?.reversed() }, turned, each);
}
