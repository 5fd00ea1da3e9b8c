import type { Change } from '../brief';
import type { Comparison, Outing } from '../comparison';
import { judgeFailure } from '../judge-failure';
import { failingIn, keyOfSpot, testsWith } from '../report';
import { brokeDown, type Run } from '../runs';
import { counterparts } from '../tests/identity';
import type { Version } from '../versions/version';
import type { Versions } from '../versions/versions';
import { isVouchedFor, passAloneOnBase, pieced } from './pieces';
import { readDifferences } from './read-differences';
import { mayAlterProcess, mayLeaveFiles } from './side-effects';
import { isSlow, isWorthNarrowing, mayBeUnreached, unitsIn, unitsReaching, wholeUnits } from './units';

type Sides = Pick<Comparison, 'brief' | 'step' | 'runs' | 'base' | 'claimed'> & { versions: Versions };

/**
 * The claim's code under the base's other files. Most tests have those just as the claim has them, and have run on the
 * claim's code already. So where it can be told which do not, only they are run.
 */
export function guardedOuting(sides: Sides): Outing {
  const { runs, versions, base, claimed } = sides;
  const version = versions.guarded();
  if (version.key === base.version?.key) return base;
  const differing = readDifferences(sides, version, 'claim');
  if (differing.length === 0 || isLost(sides)) return claimed;
  return { version, run: fromPieces(sides, version, differing) ?? runs.on(version) };
}

/**
 * A new test that fails, or a command that newly breaks down, is a strike whatever the base's tests do. A slow step is
 * not run again to add to it.
 */
function isLost(sides: Sides): boolean {
  const { brief, step, base, claimed } = sides;
  if (base.run.failure) return false;
  if (brokeDown(claimed.run)) return isSlow(brief, base.run.commandMs) && judgeFailure(sides).strike !== undefined;
  if (!isWorthNarrowing(brief, step, claimed.run)) return false;
  const old = new Set(counterparts(base.run.report, claimed.run.report).values());
  const flaky = brief.dispatch.repository?.flaky_tests ?? [];
  return testsWith(claimed.run.report, 'failed').some((test) => !old.has(test) && !flaky.includes(test.id));
}

function fromPieces(sides: Sides, version: Version, differing: string[]): Run | undefined {
  const { brief, step, runs, versions, base, claimed } = sides;
  const { change } = versions;
  if (![base, claimed].every(({ run }) => isWorthNarrowing(brief, step, run))) return undefined;
  const onBase = unitsIn(base.run.report);
  const known = new Set([...onBase, ...unitsIn(claimed.run.report)]);
  const reworded = unitsReaching(change, known, differing);
  const { isolated } = claimed.run.report;
  const mayPatch = !isolated && differing.some((path) => mayAlterProcess(change.edits.get(path)));
  const wroteOver = claimed.run.rewritten.some((path) => !base.run.rewritten.includes(path));
  if (!reworded || mayPatch || wroteOver) return undefined;

  const failing = failingIn(claimed.run.report);
  function withUnits(units: string[]): Run | undefined {
    if (units.some((unit) => mayBeUnreached(change, base.run, unit))) return undefined;
    const old = units.filter((unit) => onBase.has(unit));
    if (old.length === 0) return pieced(brief, claimed.run, undefined, units);
    const part = runs.on(version, { only: wholeUnits(old), vouched: true, watch: true, mayMiss: true }, base.run);
    const ran = unitsIn(part.report);
    const fresh = [...failingIn(part.report)].filter((id) => !failing.has(id));
    const isSound =
      isVouchedFor(part) &&
      old.every((unit) => ran.has(unit)) &&
      passAloneOnBase(runs, base, { version, run: part }, fresh);
    return isSound ? pieced(brief, claimed.run, part, units) : undefined;
  }
  // This one is asked for first, since it can be made before the claim's whole run has ended.
  const first = withUnits(reworded);
  const mayShare =
    !isolated ||
    Boolean(brief.dispatch.repository?.services?.length) ||
    differing.some((path) => mayLeaveFiles(change.edits.get(path)));
  const swayed = [...turnedUnits(base.run, claimed.run), ...(mayShare ? exposedUnits(sides, known) : [])];
  const all = [...new Set([...reworded, ...swayed])];
  return first && all.length > reworded.length ? withUnits(all) : first;
}

/** The units in which a test of the base ends otherwise on the claim. The claim's tests may be why, and not its code. */
function turnedUnits({ report: before }: Run, { report: after }: Run): string[] {
  const now = counterparts(before, after);
  const turned = [...before.tests.values()].filter(({ id, status }) => now.get(id)?.status !== status);
  const added = [...after.tests.values()].filter(({ id, status }) => !before.tests.has(id) && status !== 'passed');
  return [...[...turned, ...added].map(({ unit }) => unit), ...before.broken.keys(), ...after.broken.keys()];
}

/** The units that the change could break, and that state left by the claim's tests could keep passing. */
function exposedUnits({ versions, claimed }: Sides, known: Set<string>): string[] {
  const { change } = versions;
  return versions
    .changed('code', 'inspected', 'dependencies')
    .filter((path) => change.edits.get(path)?.behaviour === 'different')
    .flatMap((path) => unitsEntering(change, claimed.run, path) ?? unitsReaching(change, known, [path]) ?? [...known]);
}

/** Undefined where more changes than functions, or it was not seen for which units each of those ran. */
function unitsEntering({ edits }: Change, { report }: Run, path: string): string[] | undefined {
  const code = edits.get(path)?.code;
  if (!code || code.outside.length + code.removed.length > 0) return undefined;
  const seen = code.functions.map(({ entry }) => entry && report.coverage.get(keyOfSpot(path, entry))?.units);
  const units = seen.flatMap((each) => (each ? [...each] : ['']));
  return units.includes('') ? undefined : units;
}
