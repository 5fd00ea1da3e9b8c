import type { HeldTest } from '@countersign/contracts/diff';
import type { JudgedStep } from '../judge-step';
import { isRed } from './rows';

/** What the runs show of a held test. `unit` and `name` say where to look for its source. */
export interface HeldOutcome extends Omit<HeldTest, 'source'> {
  unit: string;
  name?: string;
}

/** The tests behind `tests_changed`, each once. Only its own result may say anything of a hidden step. */
export function heldTests(steps: JudgedStep[]): HeldOutcome[] {
  const held = steps
    .filter(({ comparison }) => !comparison.step.hidden)
    .flatMap(({ tests, remarks }) => {
      const ids = new Set(remarks.holds.flatMap((hold) => (hold.code === 'tests_changed' ? (hold.tests ?? []) : [])));
      return tests.filter(({ id }) => ids.has(id));
    });
  return [...new Map(held.map((test) => [test.id, test])).values()].map(
    ({ id, unit, name, base, guarded, claimed }) => ({
      id,
      unit,
      name,
      failed_on_base: isRed(base),
      old_outcome: isRed(guarded) ? 'failed' : guarded.status === 'passed' ? 'passed' : 'no_result',
      message: guarded.message,
      still_runs: claimed.status === 'passed',
    }),
  );
}
