import type { Comparison, Outing } from '../comparison';
import type { Run } from '../runs';
import { type Suspect, tryAgain } from '../tests/retries';
import type { Row } from '../tests/rows';
import { allEnd, BY_NAME, byName, isWorthNaming } from './by-name';
import { isWorthNarrowing } from './units';

type Setting = Pick<Comparison, 'brief' | 'step' | 'runs'>;

/** Those of the tests that are red in one outing, and pass when they are tried again. They may be `green` in another. */
export const recovering = (setting: Setting, red: Outing, green: Outing, suspects: Suspect[]): Set<Row> =>
  stayRedByName(setting, red, green, suspects) ? new Set() : tryAgain(setting.runs, red, suspects, 'passed');

/** A test that passes by itself on one version, and never on the other, needs no run of its slow unit to show that. */
function stayRedByName({ brief, step, runs }: Setting, red: Outing, green: Outing, suspects: Suspect[]): boolean {
  const results = suspects.flatMap(({ cell }) => cell.result ?? []);
  if (results.length < suspects.length || red.retries?.options.byName) return false;
  if (!isWorthNarrowing(brief, step, green.run) || !isWorthNaming(results, green.run)) return false;
  const passIn = (run: Run): boolean => allEnd('passed', results, red.run, run);
  if (!passIn(green.run) || !passIn(runs.on(green.version, byName(results)))) return false;
  const retries = { options: { ...red.retries?.options, ...BY_NAME }, ms: red.retries?.ms ?? green.run.commandMs };
  return tryAgain(runs, { ...red, retries }, suspects, 'passed').size === 0;
}
