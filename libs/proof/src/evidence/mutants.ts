import type { Budget } from './budget';
import { type Check, type Checks, checksOf, NONE, type Suite } from './checks';
import { type Mutant, StepMutants } from './step-mutants';

/** Finds the checks, of any step, that notice a mutant for what it does. */
export class Mutants {
  readonly all: Checks;
  private readonly steps: StepMutants[];

  /** The `likely` checks are tried first, and by name. */
  constructor(
    suites: Suite[],
    budget: Budget,
    readonly likely: Checks = NONE,
  ) {
    this.all = checksOf(suites);
    this.steps = suites.map((suite) => new StepMutants(suite, budget, likely));
  }

  /** The tests that fail on a control however they are run, as one does that reads the source as text. */
  get misled(): Checks {
    return new Set(this.steps.flatMap(({ misled }) => [...misled]));
  }

  /** The first of the checks to fail or hang on a mutant, or `each` likely one. Undefined where that cannot be found out. */
  noticing(mutant: Mutant, among: Checks, each = false): Checks | undefined {
    const noticed = new Set<Check>();
    let isSure = true;
    for (const [step, checks] of this.groups(among)) {
      const found = step.noticing(mutant, checks, each);
      if (found?.length && !each) return new Set(found);
      for (const check of found ?? []) noticed.add(check);
      isSure &&= found !== undefined;
    }
    return isSure ? noticed : undefined;
  }

  /** Whether the checks see any of these files. They do not where they run a copy that the set-up built or installed. */
  see(paths: string[], among: Checks): boolean {
    return (
      this.steps.some((step) => step.hasSeen(paths)) ||
      this.groups(among).some(([step, checks]) => step.sees(paths, checks))
    );
  }

  /** Whether the checks may depend on these files only through such a copy, which no mutant reaches. */
  mayRunCopy(paths: string[]): boolean {
    const among = this.likely.size > 0 ? this.likely : this.all;
    return !this.see(paths, among) && this.groups(among).some(([step, checks]) => step.mayNeed(paths, checks));
  }

  private groups(among: Checks): [StepMutants, Check[]][] {
    return [true, false]
      .flatMap((isLikely) =>
        this.steps.map((step): [StepMutants, Check[]] => [
          step,
          step.suite.checks.filter((check) => among.has(check) && this.likely.has(check) === isLikely),
        ]),
      )
      .filter(([, checks]) => checks.length > 0);
  }
}
