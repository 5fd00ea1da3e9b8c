import { applySplices, type ChangedFunction, type Splice } from '@countersign/repo/syntax/functions/changed-functions';
import type { Change } from '../brief';
import type { JudgedStep } from '../judge-step';
import { budgetAfter, hasResults, type Run } from '../runs';
import { isBuildError } from '../tests/causes';
import type { JudgedTest } from '../tests/judge-test';
import { choose } from '../tests/retries';
import { type Cell, cellIn } from '../tests/rows';
import { isSteady } from '../witnesses';

/** A new or changed function of the claim's code. */
export interface Subject extends ChangedFunction {
  path: string;
}

/** The claim with some of its functions broken. */
export type Mutant = [subject: Subject, splices: Splice[]][];

export type Tests = ReadonlySet<JudgedTest>;

/** A mutant that takes this much longer than its step did is taken to hang. */
const PATIENCE = { factor: 3, leastSeconds: 10 };

/** Up to this many tests that a crash kept from running are run without it. */
const FEW = 5;

/** Runs tests on mutants for as long as the budget lasts. */
export class Mutants {
  /** The tests that pass on the claim, and can be relied on to. */
  readonly all: Tests;
  private readonly suites: JudgedStep[];
  private left: number;

  constructor(
    private readonly change: Change,
    steps: JudgedStep[],
    /** In whose wording the tests run. */
    private readonly side: 'claimed' | 'guarded',
  ) {
    const steady = ({ comparison, tests }: JudgedStep): JudgedTest[] =>
      tests.filter((test) => isSteady(comparison, test));
    this.suites = steps.filter((step) => steady(step).length > 0 && !step.comparison.step.within);
    this.all = new Set(this.suites.flatMap(steady));
    this.left = budgetAfter(this.suites.reduce((sum, { comparison }) => sum + comparison.claimed.run.ms, 0));
  }

  /** Those of the tests that fail or hang on a mutant. Undefined when the budget is spent, or the mutant does not build. */
  noticing(mutant: Mutant, among: Tests): Tests | undefined {
    return this.failingWith(this.patchOf(mutant), among);
  }

  /** Whether tests see the source at all. They do not where they run a copy that the set-up built or installed. */
  areSeen(subjects: Subject[], among: Tests): boolean {
    return Boolean(this.failingWith(Object.fromEntries(subjects.map(({ path }) => [path, ''])), among, false)?.size);
  }

  private failingWith(patch: Record<string, string>, among: Tests, mustBuild = true): Tests | undefined {
    const noticed = new Set<JudgedTest>();
    for (const { comparison, tests: own } of this.suites) {
      const { runs, claimed } = comparison;
      const tests = own.filter((test) => among.has(test));
      if (tests.length === 0) continue;
      if (this.left <= 0) return undefined;
      const isAll = among.size === this.all.size;
      const only = isAll ? undefined : choose(tests.map((row) => ({ row, cell: row.claimed })));
      const seconds = Math.ceil(Math.max(PATIENCE.leastSeconds, (PATIENCE.factor * claimed.run.ms) / 1000));
      const run = runs.on(comparison[this.side].version, { patch, only, seconds });
      this.left -= run.ms;
      if (run.unable || (mustBuild && !builds(run))) return undefined;
      const having = (status: Cell['status']): JudgedTest[] =>
        tests.filter((test) => cellIn(run, test, claimed.run).status === status);
      const [failed, unreached] = [having('failed'), having('unreached')];
      // A test that crashes its process, as a panic does in Go, keeps the later ones from running.
      const getTheirTurn = failed.length > 0 && unreached.length > 0 && unreached.length <= FEW;
      const later = getTheirTurn ? this.failingWith(patch, new Set(unreached), mustBuild) : unreached;
      if (!later) return undefined;
      for (const test of [...failed, ...later]) noticed.add(test);
    }
    return noticed;
  }

  private patchOf(mutant: Mutant): Record<string, string> {
    const paths = [...new Set(mutant.map(([{ path }]) => path))];
    const splicesIn = (path: string): Splice[] =>
      mutant.flatMap(([subject, splices]) => (subject.path === path ? splices : []));
    return Object.fromEntries(
      paths.map((path) => [path, applySplices(this.change.edits.get(path)?.after ?? '', splicesIn(path))]),
    );
  }
}

/** A compiler or a linter that stops a mutant says nothing of the tests. */
const builds = (run: Run): boolean =>
  run.failure === 'cut off' || (hasResults(run) && ![...run.report.broken.values()].some(isBuildError));
