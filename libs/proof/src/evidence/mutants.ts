import type { Comparison } from '../comparison';
import type { Version } from '../versions/version';
import type { Budget } from './budget';
import { type Check, type Checks, checksOf, isTest, NONE, type Suite } from './checks';
import { type Company, type Patch, PatchedRuns } from './patched-runs';

/** The code, broken. */
export interface Mutant {
  patch: Patch;
  /**
   * Texts that read like the patch, and behave like the code. A check that fails on one has not noticed what the code
   * does. The first that builds is used.
   */
  controls: Patch[];
  over?(comparison: Comparison): Version | undefined;
}

const COMPANIES: Company[] = ['alone', 'units', 'afresh'];

/** Finds the checks that notice a mutant for what it does. */
export class Mutants {
  readonly all: Checks;
  /** The tests that fail on a control however they are run, as one does that reads the source as text. */
  readonly misled = new Set<Check>();
  private readonly steps: PatchedRuns[];
  /** The least company in which the checks of a step have been seen to pass. */
  private readonly least = new Map<PatchedRuns, Company>();
  /** The files of which a check has noticed a change. */
  private readonly seen = new Set<string>();

  /** The `likely` checks are tried first, and by name. */
  constructor(
    suites: Suite[],
    budget: Budget,
    readonly likely: Checks = NONE,
  ) {
    this.all = checksOf(suites);
    this.steps = suites.map((suite) => new PatchedRuns(suite, budget));
  }

  /** The first of the checks to fail or hang on a mutant, or `each` that does. Undefined where that cannot be found out. */
  noticing(mutant: Mutant, among: Checks, each = false): Checks | undefined {
    const noticed: Check[] = [];
    let isSure = true;
    for (const isLikely of [true, false]) {
      for (const step of this.steps) {
        const checks = step.suite.checks.filter((check) => among.has(check) && this.likely.has(check) === isLikely);
        const found = this.noticingIn(step, mutant, checks, isLikely && each);
        isSure &&= found !== undefined;
        noticed.push(...(found ?? []));
        if (noticed.length > 0 && !each) break;
      }
      if (noticed.length > 0) break;
    }
    if (noticed.length > 0) for (const path of Object.keys(mutant.patch)) this.seen.add(path);
    return isSure || (noticed.length > 0 && !each) ? new Set(noticed) : undefined;
  }

  /** Whether the checks see these files at all. They do not where they run a copy that the set-up built or installed. */
  see(paths: string[], among: Checks): boolean {
    if (paths.some((path) => this.seen.has(path))) return true;
    const patch = Object.fromEntries(paths.map((path) => [path, '']));
    return [true, false].some((isLikely) =>
      this.steps.some((step) => {
        const checks = step.suite.checks.filter((check) => among.has(check) && this.likely.has(check) === isLikely);
        return checks.length > 0 && step.minds({ patch, company: isLikely ? 'alone' : 'units', bail: true }, checks);
      }),
    );
  }

  /** A test that fails on the control may only lack the tests before it, or mind what an earlier run left behind. */
  private noticingIn(step: PatchedRuns, mutant: Mutant, given: Check[], each: boolean): Check[] | undefined {
    const checks = given.filter((check) => !this.misled.has(check));
    const [first] = checks;
    if (!first) return [];
    const isLikely = this.likely.has(first);
    const from = Math.max(COMPANIES.indexOf(this.least.get(step) ?? 'alone'), isLikely ? 0 : 1);
    let unsound: Check[] = [];
    for (const company of COMPANIES.slice(from)) {
      const trial = { patch: mutant.patch, over: mutant.over?.(step.suite.comparison), company, bail: !each };
      const failed = step.failing(trial, checks);
      if (!failed?.length) return failed;
      // One run for all the likely checks serves every mutant that has this control.
      const asked = isLikely ? step.suite.checks.filter((check) => this.likely.has(check)) : failed;
      const failAnyway = this.failingOnControl(step, mutant, company, asked);
      if (!failAnyway) return undefined;
      unsound = failed.filter((check) => failAnyway.includes(check));
      if (each ? unsound.length > 0 : unsound.length === failed.length) continue;
      if (COMPANIES.indexOf(company) > from) this.least.set(step, company);
      return failed.filter((check) => !unsound.includes(check));
    }
    // A command may have failed in its compiler or its linter.
    if (!unsound.every(isTest)) return undefined;
    for (const check of unsound) this.misled.add(check);
    return this.noticingIn(step, mutant, checks, each);
  }

  private failingOnControl(step: PatchedRuns, mutant: Mutant, company: Company, checks: Check[]): Check[] | undefined {
    for (const patch of mutant.controls) {
      const failed = step.failing({ patch, company }, checks);
      if (failed) return failed;
    }
    return undefined;
  }
}
