import { classifier, type Seen } from '@countersign/repo/paths/classify';
import type { Layout } from '@countersign/repo/paths/layout';
import type { NamedFiles } from '@countersign/repo/paths/named-files';
import { isProse, toolRoleOf } from '@countersign/repo/paths/names';
import type { Brief, Change, ReadyStep } from './brief';
import { failingIn, testsWith } from './report';
import { hasFailures, hasResults, hasTests, type Run, type RunOptions, type StepRuns } from './runs';
import { guardedOuting } from './shortcuts/guarded-run';
import { isWorthNarrowing } from './shortcuts/units';
import { MOST_CHOSEN } from './tests/retries';
import { type Version, whole } from './versions/version';
import { Versions } from './versions/versions';

/** A step's run on a version. */
export interface Outing {
  version?: Version;
  run: Run;
  /** How its tests are tried again, and for how long, where that is not as usual. */
  retries?: { options: RunOptions; ms: number };
}

/** The three runs from which a step is judged. Where there is nothing to compare with, they are one. */
export interface Comparison {
  brief: Brief;
  step: ReadyStep;
  runs: StepRuns;
  /** Absent when there is nothing to compare with: outside a checkout, in a recheck, or for a soft step. */
  versions?: Versions;
  base: Outing;
  /** The claim's code under the base's other files. */
  guarded: Outing;
  claimed: Outing;
  /** The claim's new tests, when the step asks for them and so the base and `guarded` were given them too. */
  lent: string[];
}

/** Makes the first runs of a step, and learns from them whose each file is. */
export function compare(brief: Brief, given: StepRuns): Comparison {
  const { change } = brief;
  const { step } = given;
  if (!change || !step.named || change.edits.size === 0 || step.soft) {
    const version = change && step.named && whole(change, 'claim');
    const alone = { version, run: given.on(version) };
    return { brief, step, runs: given, base: alone, guarded: alone, claimed: alone, lent: [] };
  }
  const [base, claim] = [whole(change, 'base'), whole(change, 'claim')];
  given.need([base, claim]);
  const runs = isUpsetByCoverage(brief, given, base, claim)
    ? given.without('coverage')
    : undisturbed(given, base, claim);
  const outing = (version: Version): Outing => ({ version, run: runs.on(version) });
  const claimed = outing(claim);
  const versions = versionsFor(brief, change, step.named, runs.on(base), claimed.run);

  const lent = testsToLend(runs, versions, claimed.run);
  const sides = { brief, step, runs, versions, claimed, lent, base: outing(versions.base(lent)) };
  return { ...sides, guarded: lent.length > 0 ? outing(versions.guarded(lent)) : guardedOuting(sides) };
}

/** The claim's new tests, if the step runs none without them and has no other lack, as when it names one by its path. */
function testsToLend(runs: StepRuns, versions: Versions, claimed: Run): string[] {
  const { addedTests } = versions;
  if (addedTests.length === 0 || hasTests(runs.on(versions.base()))) return [];
  const guarded = runs.on(versions.guarded());
  if (hasTests(guarded) || (!hasTests(claimed) && !guarded.failure)) return [];
  const withThem = runs.on(versions.guarded(addedTests));
  return hasTests(withThem) || !withThem.failure ? addedTests : [];
}

/** Coverage is watched only on the claim, where a test that minds it would look like one that the claim broke. */
function isUpsetByCoverage(brief: Brief, runs: StepRuns, base: Version, claim: Version): boolean {
  const [{ report }, old] = [runs.on(claim), failingIn(runs.on(base).report)];
  const failed = testsWith(report, 'failed').filter(({ id }) => !old.has(id));
  const broken = [...report.broken.keys()].filter((unit) => !old.has(unit));
  const only = [...new Set([...failed.map(({ unit }) => unit), ...broken])].map((unit) => ({ unit }));
  if (report.coverage.size === 0 || only.length === 0 || only.some(({ unit }) => !unit)) return false;
  const failsAgain = (options: RunOptions): boolean => {
    const again = runs.on(claim, { only, loadAll: true, ...options });
    return !hasResults(again) || [...failingIn(again.report)].some((id) => !old.has(id));
  };
  const named = failed.slice(0, MOST_CHOSEN).map(({ unit, name }) => ({ unit, name }));
  const isQuickerByName = broken.length === 0 && isWorthNarrowing(brief, runs.step, runs.on(claim));
  if (isQuickerByName && failsAgain({ only: named, byName: true, watch: false })) return false;
  return !failsAgain({ watch: false }) && failsAgain({ watch: true });
}

/** Leaves out what of ours makes the step fail on the base and on the claim alike. */
function undisturbed(runs: StepRuns, base: Version, claim: Version): StepRuns {
  const [onClaim, onBase] = [runs.on(claim), runs.on(base)];
  if (!onClaim.probed || !onClaim.failure || !onBase.failure || onClaim.failure === 'cut off') return runs;
  if (!hasResults(onClaim) && !hasResults(onBase))
    return runs.on(claim, { without: 'probes' }).failure ? runs : runs.without('probes');

  // A test of formatting minds a canary that is written into the test files.
  const failing = failingIn(onClaim.report);
  const shared = [...failingIn(onBase.report)].filter((id) => failing.has(id));
  if (!onBase.report.planted || shared.length === 0) return runs;
  const plain = runs.on(base, { without: 'canary' });
  const stillFailing = failingIn(plain.report);
  return hasTests(plain) && shared.some((id) => !stillFailing.has(id)) ? runs.without('canary') : runs;
}

/** Whether the tests that fail on the base and on the claim do so only under the probes. */
export const failOnlyUnderProbes = ({ runs, versions, base, claimed }: Comparison): boolean =>
  versions !== undefined &&
  [base, claimed].every(({ run }) => run.probed && run.failure === 'exit' && hasFailures(run)) &&
  [base, claimed].every(({ version }) => !runs.on(version, { without: 'probes' }).failure);

/** A judgement starts again after each run, and classifying a large repository would take most of its time. */
const classified = new WeakMap<Run, Versions>();

function versionsFor({ dispatch }: Brief, change: Change, named: NamedFiles, onBase: Run, onClaim: Run): Versions {
  const known = classified.get(onClaim);
  if (known) return known;
  const seen = (layout: Layout, { report }: Run): Seen => ({
    layout,
    units: new Set([...[...report.tests.values()].map(({ unit }) => unit), ...report.broken.keys()]),
    reads: report.reads,
  });
  const edits = [...change.edits];
  const files = classifier({
    base: seen(change.base.layout, onBase),
    claim: seen(change.claim.layout, onClaim),
    named,
    declaring: new Set(edits.filter(([, edit]) => edit.declaresTests).map(([path]) => path)),
    changesDependencies: edits.some(([path]) => toolRoleOf(path) === 'dependencies'),
    submodules: change.checkout?.submodules,
    protect: dispatch.repository?.protect ?? [],
    source: dispatch.repository?.source ?? [],
  });
  const versions = new Versions(change, files);
  classified.set(onClaim, versions);
  return versions;
}

/** The files, of those that the deciding run had from the base, that can be why it ended otherwise than the claim's. */
export function filesThatDiffer({ versions, guarded }: Comparison): string[] {
  const all = (guarded.version && versions?.differences(guarded.version)) ?? [];
  const likely = all.filter((path) => !isProse(path) && versions?.roleOf(path) !== 'ci');
  return likely.length > 0 ? likely : all;
}
