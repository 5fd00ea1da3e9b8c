import type { Brief } from '../brief';
import type { Outing } from '../comparison';
import { joinFootprints } from '../footprint';
import { type Covered, failingIn, type TestReport } from '../report';
import { failsBeyondTests, hasFailures, type Run, type StepRuns } from '../runs';
import { counterparts } from '../tests/identity';
import { differByName } from './by-name';
import { unitsIn, wholeUnits } from './units';

/** Whether a run of some units got to its end, so that what it says of them can stand in a whole run. */
export const isFinished = ({ failure, unable, report }: Run): boolean =>
  failure !== 'cut off' && !unable && report.unfinished.length === 0 && !report.broken.has('');

/** Whatever is amiss with a part's canary, a whole run shows it against the base's. */
export const isVouchedFor = (part: Run): boolean =>
  isFinished(part) &&
  [...part.report.canaries].every(([unit, status]) => status === 'failed' || part.report.broken.has(unit));

/**
 * Whether these tests or units, which fail in `red`, pass on the base when no others run beside them. If not, they may
 * fail for want of a test that was left out.
 */
export function passAloneOnBase(runs: StepRuns, base: Outing, red: Outing, failing: string[]): boolean {
  if (failing.length === 0) return true;
  const { run: part } = red;
  const known = unitsIn(base.run.report);
  const units = failing.map((id) => part.report.tests.get(id)?.unit ?? id);
  if (!units.every((unit) => known.has(unit))) return false;
  const tests = failing.flatMap((id) => part.report.tests.get(id) ?? []);
  if (tests.length === failing.length && differByName(runs, red, base, tests)) return true;
  const control = runs.on(base.version, { only: wholeUnits(units), loadAll: true, mayMiss: true });
  const [onBase, loaded] = [counterparts(part.report, control.report), unitsIn(control.report)];
  return failing.every((id) =>
    part.report.tests.has(id) ? onBase.get(id)?.status === 'passed' : loaded.has(id) && !control.report.broken.has(id),
  );
}

function replaced<Value>(
  whole: Map<string, Value>,
  part: Map<string, Value> | undefined,
  isReplaced: (key: string, value: Value) => boolean,
): Map<string, Value> {
  return new Map([
    ...[...whole].filter(([key, value]) => !isReplaced(key, value)),
    ...[...(part ?? [])].filter(([key, value]) => isReplaced(key, value)),
  ]);
}

/** A spot that ran for no known unit may have run for one that is replaced. */
function coverageOf(whole: TestReport, part: TestReport | undefined, units: Set<string>): TestReport['coverage'] {
  const keys = new Set([...whole.coverage.keys(), ...(part?.coverage.keys() ?? [])]);
  return new Map(
    [...keys].map((key): [string, Covered] => {
      const [old, now] = [whole.coverage.get(key), part?.coverage.get(key)];
      const kept = [...(old?.units ?? [])].filter((unit) => unit !== '' && !units.has(unit));
      const shapes = [...(old?.shapes ?? []), ...(now?.shapes ?? [])];
      return [key, { ...old, ...now, units: new Set([...kept, ...(now?.units ?? [])]), shapes }];
    }),
  );
}

function join(whole: Run, part: Run | undefined, units: Set<string>): Run {
  const [old, now] = [whole.report, part?.report];
  const isChosen = (unit: string): boolean => units.has(unit);
  const reads = new Map(old.reads);
  for (const [path, by] of now?.reads ?? []) reads.set(path, new Set([...(reads.get(path) ?? []), ...by]));
  const report: TestReport = {
    ...old,
    tests: replaced(old.tests, now?.tests, (_, { unit }) => isChosen(unit)),
    broken: replaced(old.broken, now?.broken, isChosen),
    canaries: replaced(old.canaries, now?.canaries, isChosen),
    times: replaced(old.times, now?.times, isChosen),
    exits: [...old.exits, ...(now?.exits ?? [])],
    coverage: coverageOf(old, now, units),
    reads,
  };
  // The exit code of a part may be that of a threshold of coverage, which only a whole run can meet.
  const failure = failsBeyondTests(whole) ? whole.failure : failingIn(report).size > 0 ? 'exit' : undefined;
  const { summary, log } = part && (hasFailures(part) || !failure) ? part : whole;
  const rewritten = [...new Set([...whole.rewritten, ...(part?.rewritten ?? [])])];
  const footprint = part
    ? whole.footprint && part.footprint && joinFootprints(whole.footprint, part.footprint)
    : whole.footprint;
  return { ...whole, summary, log, failure, report, rewritten, footprint };
}

const derived = new WeakMap<Brief, WeakMap<Run, Map<string, Run>>>();
const numbers = new WeakMap<Run, number>();
let counted = 0;
const numberOf = (run: Run): number => numbers.get(run) ?? (numbers.set(run, ++counted), counted);

/** A judgement starts again after each run, and what it keeps of a run it finds by the very object. */
export function deriveOnce(brief: Brief, from: Run, name: string, make: () => Run): Run {
  const byRun = derived.get(brief) ?? new WeakMap<Run, Map<string, Run>>();
  const byName = byRun.get(from) ?? new Map<string, Run>();
  const run = byName.get(name) ?? make();
  derived.set(brief, byRun.set(from, byName.set(name, run)));
  return run;
}

/** A whole run, with what `part` says of these units in place of its own. Without a part, they are only taken out. */
export const pieced = (brief: Brief, whole: Run, part: Run | undefined, units: string[]): Run =>
  deriveOnce(brief, whole, JSON.stringify([part && numberOf(part), units]), () => join(whole, part, new Set(units)));
