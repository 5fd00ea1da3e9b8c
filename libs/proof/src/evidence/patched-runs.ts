import { testsWith } from '../report';
import { hasFailures, hasResults, type Run, type RunOptions } from '../runs';
import { isBuildError } from '../tests/causes';
import { choose } from '../tests/retries';
import { type Cell, cellIn } from '../tests/rows';
import type { Version } from '../versions/version';
import type { Budget } from './budget';
import { type Check, isTest, type Suite } from './checks';

/** Texts by path. */
export type Patch = Record<string, string>;

export type Way = Pick<RunOptions, 'direct' | 'byName' | 'fresh'>;

export interface Trial {
  patch: Patch;
  /** A patch that leaves the behaviour as it is. With one, a hang is cut off without waiting for a whole run's time. */
  control?: Patch;
  /** The version that it is laid over, if that is not the suite's own. */
  over?: Version;
  way: Way;
  /** The first check that fails is enough. */
  bail?: boolean;
}

/** A run that takes this much longer than its checks did is taken to hang. */
const PATIENCE = { factor: 3, leastMs: 10_000 };
const patienceFor = (ms: number): number => Math.max(PATIENCE.leastMs, PATIENCE.factor * ms);

/** Up to this many tests that a crash kept from running are run without it. */
const FEW = 5;

/** Runs some checks of one step on patched code, for as long as the budget lasts. */
export class PatchedRuns {
  /** How long each choice of checks took, the last time that it ran to its end. */
  private readonly times = new Map<string, number>();

  constructor(
    readonly suite: Suite,
    private readonly budget: Budget,
  ) {}

  /** Those of the checks that fail or hang. Undefined when there is no time, or the patch does not build. */
  failing(trial: Trial, checks: Check[]): Check[] | undefined {
    const { run: usual } = this.suite;
    const bail = trial.bail && !hasFailures(usual);
    const run = this.run({ ...trial, bail }, checks);
    if (!run) return undefined;
    if (!checks.some(isTest)) return run.failure ? checks : [];
    if (!builds(run)) return undefined;

    const having = (status: Cell['status']): Check[] =>
      checks.filter((check) => isTest(check) && cellIn(run, check, usual).status === status);
    const [failed, unreached] = [having('failed'), having('unreached')];
    const wasStoppedByAnother = testsWith(run.report, 'failed').length > 0;
    if (bail && failed.length > 0) return failed;
    if (bail && wasStoppedByAnother) return this.failing({ ...trial, bail: false }, checks);
    // A test that crashes its process, as a panic does in Go, keeps the later ones from running.
    const getTheirTurn = failed.length > 0 && unreached.length > 0 && unreached.length <= FEW;
    const later = getTheirTurn ? this.failing(trial, unreached) : unreached;
    // A test that is named for what the code gives is no longer there.
    return later && [...failed, ...later, ...having('absent')];
  }

  /** Whether the checks so much as notice a patch, be it only that it does not build. Undefined when there is no time. */
  minds(trial: Trial, checks: Check[]): boolean | undefined {
    const run = this.run(trial, checks);
    const isUpset = (check: Check): boolean =>
      isTest(check) ? cellIn(run as Run, check, this.suite.run).status !== 'passed' : Boolean(run?.failure);
    return run && checks.some(isUpset);
  }

  private run(trial: Trial, checks: Check[], attempt?: number): Run | undefined {
    const { patch, control, over, way, bail } = trial;
    const { comparison, column, run: usual } = this.suite;
    const choice = this.choose(checks, way);
    const key = JSON.stringify(choice);
    const known = this.times.get(key);
    const quickest = this.times.size > 0 ? Math.min(...this.times.values()) : 0;
    const share = choice.only ? countIn(usual, choice) / usual.report.tests.size : 1;
    const expected = known ?? Math.max(quickest, share * usual.commandMs);
    const allowed = comparison.step.within ? undefined : this.budget.allow(expected);
    if (allowed === undefined) return undefined;

    const seconds = Math.ceil(Math.min(patienceFor(control ? expected : (known ?? usual.commandMs)), allowed) / 1000);
    const run = comparison.runs.on(over ?? comparison[column].version, { ...choice, patch, bail, seconds, attempt });
    this.budget.spend(run);
    if (!run.failure) this.times.set(key, run.commandMs);
    if (run.unable) return undefined;
    const hangs = (): boolean => {
      const ms = this.times.get(key);
      const enough = ms === undefined ? patienceFor(usual.commandMs) : PATIENCE.factor * ms;
      // The same run may have been made earlier, with less time.
      return Math.min(run.ms, seconds * 1000) >= Math.min(enough, (comparison.step.timeout ?? Infinity) * 1000);
    };
    if (run.failure !== 'cut off' || hangs()) return run;
    if (!control || seconds * 1000 >= allowed) return undefined;

    // The time was a guess from the number of tests. The control is built as the patch is, and shows what they take.
    if (known === undefined) this.run({ patch: control, way }, checks);
    return hangs() ? run : this.run({ ...trial, control: undefined }, checks, 1);
  }

  private choose(checks: Check[], { direct, byName, fresh }: Way): Way & Pick<RunOptions, 'only' | 'loadAll'> {
    const tests = checks.filter(isTest).map((row) => ({ row, cell: row[this.suite.column] }));
    const only = tests.length > 0 && !fresh ? choose(tests, !byName) : undefined;
    const isNamed = only?.some(({ name }) => name !== undefined);
    return {
      only,
      fresh,
      byName: isNamed || undefined,
      loadAll: (only && !isNamed) || undefined,
      direct: (direct && this.suite.run.report.runners > 0) || undefined,
    };
  }
}

function countIn({ report }: Run, { only = [] }: RunOptions): number {
  const units = new Set(only.flatMap(({ unit, name }) => (name === undefined ? unit : [])));
  return only.length - units.size + [...report.tests.values()].filter(({ unit }) => units.has(unit)).length;
}

/** A compiler or a linter that stops a mutant says nothing of the tests. */
const builds = (run: Run): boolean =>
  run.failure === 'cut off' || (hasResults(run) && ![...run.report.broken.values()].some(isBuildError));
