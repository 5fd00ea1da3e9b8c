import type { Comparison } from '../comparison';
import { readAmong } from '../footprint';
import type { Version } from '../versions/version';
import type { Budget } from './budget';
import { type Check, type Checks, isTest, runsCode, type Suite } from './checks';
import { type Patch, PatchedRuns, type Way } from './patched-runs';

/** The code, broken. */
export interface Mutant {
  patch: Patch;
  /**
   * Texts that read like the patch, and behave like the code. A check that fails on one has not noticed what the code
   * does. The first that builds is used.
   */
  controls: Patch[];
  /** The version that the patch is laid over, if that is not the one on which the checks passed. */
  over?(comparison: Comparison): Version | undefined;
}

/**
 * From the quickest to the likest to the run in which the checks passed. The first two also keep a linter in the command
 * from stopping every mutant. A test may need those before it, a server that the command starts, or a clean checkout.
 */
const WAYS: Way[] = [{ direct: true, byName: true }, { direct: true }, {}, { fresh: true }];
const WITH_BUILD = WAYS.findIndex(({ direct }) => !direct);

/** Runs the checks of one step on mutants, in the quickest way in which they pass on a control. */
export class StepMutants {
  readonly misled = new Set<Check>();
  private readonly runs: PatchedRuns;
  /** The files of which a check has noticed a change. */
  private readonly seen = new Set<string>();
  private first = 0;

  constructor(
    readonly suite: Suite,
    budget: Budget,
    private readonly likely: Checks,
  ) {
    this.runs = new PatchedRuns(suite, budget);
  }

  /** The checks are all likely ones, or none is. */
  noticing(mutant: Mutant, given: Check[], each: boolean): Check[] | undefined {
    if (this.isBlindTo(Object.keys(mutant.patch))) return [];
    const checks = given.filter((check) => !this.misled.has(check));
    const found = checks.length > 0 ? this.from(this.first, mutant, checks, each) : [];
    if (found?.length !== 0 || checks.length === 0 || this.first >= WITH_BUILD) return found;
    // The checks may run what the command builds.
    return this.minds(Object.keys(mutant.patch), checks, this.first)
      ? found
      : (this.from(WITH_BUILD, mutant, checks, each) ?? found);
  }

  hasSeen(paths: string[]): boolean {
    return paths.some((path) => this.seen.has(path));
  }

  sees(paths: string[], checks: Check[]): boolean {
    return [this.first, Math.max(this.first, WITH_BUILD)].some((at) => this.minds(paths, checks, at));
  }

  /** Whether the checks may mind that these files are empty when the set-up runs. */
  mayNeed(paths: string[], checks: Check[]): boolean {
    const { comparison, column } = this.suite;
    if (!comparison.brief.dispatch.repository?.setup || this.isBlindTo(paths)) return false;
    const over = comparison.versions?.emptied(paths, comparison[column].version);
    return this.runs.minds({ patch: {}, over, way: {}, bail: true }, checks) ?? true;
  }

  private isBlindTo(paths: string[]): boolean {
    const { comparison, run } = this.suite;
    return paths.length > 0 && readAmong(comparison.brief, comparison.step, run, paths).length === 0;
  }

  private minds(paths: string[], checks: Check[], at: number): boolean {
    if (this.hasSeen(paths)) return true;
    if (this.isBlindTo(paths)) return false;
    const patch = Object.fromEntries(paths.map((path) => [path, '']));
    const isSeen = this.runs.minds({ patch, way: this.wayAt(at, checks), bail: true }, checks) ?? false;
    if (isSeen && paths.length === 1 && at === this.first) this.seen.add(paths[0] as string);
    return isSeen;
  }

  private from(start: number, mutant: Mutant, checks: Check[], each: boolean): Check[] | undefined {
    const { patch, controls } = mutant;
    const over = mutant.over?.(this.suite.comparison);
    let unsound: Check[] = [];
    for (let at = start; at < WAYS.length; at++) {
      const way = this.wayAt(at, checks);
      const failed = this.runs.failing({ patch, control: controls[0], over, way, bail: !each }, checks);
      if (!failed?.length) return failed;
      // One run of all the likely checks serves every mutant that has this control.
      const asked = this.areLikely(checks) ? this.suite.checks.filter((check) => this.likely.has(check)) : failed;
      let failAnyway: Check[] | undefined;
      for (const control of controls) failAnyway ??= this.runs.failing({ patch: control, way }, asked);
      if (!failAnyway) return undefined;
      unsound = failed.filter((check) => failAnyway.includes(check));
      if (each ? unsound.length > 0 : unsound.length === failed.length) continue;
      this.first = at;
      if (!over) for (const path of Object.keys(patch)) this.seen.add(path);
      return failed.filter((check) => !unsound.includes(check));
    }
    // A command that runs the code may have failed in its linter. One that does not has only searched the source.
    if (!unsound.every(isTest) && runsCode(this.suite.run)) return undefined;
    for (const check of unsound) this.misled.add(check);
    return this.noticing(mutant, checks, each);
  }

  private areLikely([check]: Check[]): boolean {
    return check !== undefined && this.likely.has(check);
  }

  private wayAt(at: number, checks: Check[]): Way {
    return { ...WAYS[at], ...(!this.areLikely(checks) && { byName: false }) };
  }
}
