import type { Comparison, Outing } from '../comparison';
import type { Run } from '../runs';
import { counterparts } from '../tests/identity';
import { MOST_CHOSEN, type Suspect, tryAgain } from '../tests/retries';
import type { Row } from '../tests/rows';
import { costsOf, isWorthNarrowing } from './units';

/** Trying the red tests of a slow step again gets this share of one run, where they are the claim's own. */
export const RETRY_SHARE = 0.1;

type Setting = Pick<Comparison, 'brief' | 'step' | 'runs'>;

/** Those of the tests that are red in one outing, and pass when they are tried again. They may be `green` in another. */
export const recovering = (setting: Setting, red: Outing, green: Outing, suspects: Suspect[]): Set<Row> =>
  stayRedByName(setting, red, green, suspects) ? new Set() : tryAgain(setting.runs, red, suspects, 'passed');

/** A test that passes by itself on one version, and never on the other, needs no run of its slow unit to show that. */
function stayRedByName({ brief, step, runs }: Setting, red: Outing, green: Outing, suspects: Suspect[]): boolean {
  const results = suspects.flatMap(({ cell }) => cell.result ?? []);
  const canName = results.length === suspects.length && results.length <= MOST_CHOSEN;
  if (!canName || results.length === 0 || red.retries?.options.byName) return false;
  const passIn = ({ report }: Run): boolean =>
    results.every(({ id, unit }) => unit && counterparts(red.run.report, report).get(id)?.status === 'passed');
  if (!isWorthNarrowing(brief, step, green.run) || !passIn(green.run)) return false;

  const costs = costsOf(green.run);
  const ms = [...new Set(results.map(({ unit }) => unit))].reduce((sum, unit) => sum + (costs.get(unit) ?? 0), 0);
  if (ms <= RETRY_SHARE * green.run.commandMs) return false;
  const byName = { byName: true, direct: true, loadAll: undefined, mayMiss: true };
  const only = results.map(({ unit, name }) => ({ unit, name }));
  if (!passIn(runs.on(green.version, { ...byName, only }))) return false;
  const retries = { options: { ...red.retries?.options, ...byName }, ms: red.retries?.ms ?? green.run.commandMs };
  return tryAgain(runs, { ...red, retries }, suspects, 'passed').size === 0;
}
