import { type Brief, type Change, isSelfContained, type ReadyStep } from '../brief';
import { readAmong } from '../footprint';
import { newFailuresIn } from '../new-failures';
import { failingIn } from '../report';
import { failsBeyondTests, type Results, type Run, type RunRequest, StepRuns } from '../runs';
import { whole } from '../versions/version';
import { counted } from '../wording';
import { deriveOnce, isVouchedFor, passAloneOnBase, pieced } from './pieces';
import { isWorthNarrowing, unitsIn, unitsReaching, wholeUnits } from './units';

/** The base's run, as if it had been made on the claim. Its coverage was of another change. */
export const asClaimed = (brief: Brief, base: Run): Run =>
  deriveOnce(brief, base, 'as claimed', () => ({
    ...base,
    report: { ...base.report, coverage: new Map() },
    remembered: undefined,
    ms: 0,
  }));

/** The runs that stand for whole runs on the claim which have not been made, each with the request that it answers. */
export function carriedRuns(brief: Brief & { change: Change }, results: Results): [RunRequest, Run][] {
  const claim = whole(brief.change, 'claim');
  return brief.steps.flatMap((step): [RunRequest, Run][] => {
    const runs = new StepRuns(step, results);
    const run = runs.peek(claim) ? undefined : carriedRun(brief, runs);
    return run ? [[runs.request(claim), run]] : [];
  });
}

/**
 * What stands for a step's whole run on the claim, where the base's run says how all or most of that would go.
 * A failure on the base may have passed since, so only one that the repository knows of is carried over.
 */
export function carriedRun(brief: Brief & { change: Change }, runs: StepRuns): Run | undefined {
  const { change, dispatch } = brief;
  const { step } = runs;
  const base = isSelfContained(step) ? runs.peek(whole(change, 'base')) : undefined;
  if (!base || failsBeyondTests(base) || newFailuresIn(base, brief).length > 0) return undefined;
  const isAskedFor = dispatch.repository?.only_reaching_tests && !namesTests(step);
  if (base.partial && !isAskedFor) return undefined;
  const read = readAmong(brief, step, base, [...change.edits.keys()]);
  if (read.length === 0) {
    const carried = `Step ${step.name} was not run again, since nothing that it reads has changed.`;
    return deriveOnce(brief, base, `unread ${step.name}`, () => ({ ...asClaimed(brief, base), carried }));
  }
  // A failing test ends a command such as `npm test && npm run lint`, so the base's run may not know of all of it.
  const isComplete = !base.failure || !step.named?.isCompound;
  return isAskedFor && isComplete && isWorthNarrowing(brief, step, base)
    ? withReachingTests(brief, runs, base, read)
    : undefined;
}

/** What a contract asks for by name is always run. */
const namesTests = ({ must_pass, files, paths, of_repository }: ReadyStep): boolean =>
  Boolean(must_pass?.length || files || (paths && !of_repository));

function withReachingTests(
  brief: Brief & { change: Change },
  runs: StepRuns,
  base: Run,
  read: string[],
): Run | undefined {
  const { change } = brief;
  const known = unitsIn(base.report);
  const units = unitsReaching(change, known, read);
  if (!units || [...known].every((unit) => units.includes(unit))) return undefined;
  const gone = read.filter((path) => !change.claim.layout.files.has(path) && known.has(path));
  const present = units.filter((unit) => !gone.includes(unit));
  if (present.length === 0) return undefined;

  const claim = whole(change, 'claim');
  const part = runs.on(claim, {
    only: wholeUnits(present),
    vouched: true,
    watch: true,
    mayMiss: true,
  });
  const [ran, old] = [unitsIn(part.report), failingIn(base.report)];
  const fresh = [...failingIn(part.report)].filter((id) => !old.has(id));
  const isSound =
    isVouchedFor(part) &&
    !failsBeyondTests(part) &&
    present.every((unit) => ran.has(unit) || !known.has(unit)) &&
    passAloneOnBase(runs, { version: whole(change, 'base'), run: base }, { version: claim, run: part }, fresh);
  if (!isSound) return undefined;
  return deriveOnce(brief, part, 'reaching', () => {
    const run = pieced(brief, asClaimed(brief, base), part, units);
    const kept = counted([...run.report.tests.values()].filter(({ unit }) => !units.includes(unit)).length, 'test');
    const carried = `Step ${runs.step.name} ran only the tests that import the change. For ${kept}, the base's result stands.`;
    return { ...run, ms: part.ms, partial: true, carried };
  });
}
