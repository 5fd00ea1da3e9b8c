import type { Run, RunRequest } from '@countersign/proof/runs';
import { untilSettled } from '../steps/steps';

/** Under `within`, the claim's code is run until it passes. */
export async function patiently(
  { step, attempt }: RunRequest,
  place: Parameters<typeof untilSettled>[1],
  once: () => Promise<Run>,
): Promise<Run> {
  if (!step.within || attempt) return once();
  const runs: Run[] = [];
  const { notes = [] } = await untilSettled(step, place, async () => {
    runs[0] = await once();
    return { name: step.name, status: runs[0].failure ? 'failed' : 'passed' };
  });
  const last = runs[0] as Run;
  return { ...last, notes: [...last.notes, ...notes] };
}
