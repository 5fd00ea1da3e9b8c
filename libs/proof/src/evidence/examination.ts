import type { Breakage } from '@countersign/repo/syntax/functions/changed-functions';
import type { Spot } from '@countersign/repo/syntax/functions/spot';
import type { Change } from '../brief';
import { Breakages, type Broken } from './breakages';
import type { Budget } from './budget';
import { type Checks, NONE, type Suite } from './checks';
import { Coverage } from './coverage';
import { Mutants } from './mutants';
import type { Subject } from './subjects';

/** What has to run: a function's changed statements, or just the function. */
export type Extent = 'change' | 'function';

/** What has been found out about some functions, and the means to find out more. */
export class Examination {
  readonly coverage: Coverage;
  readonly subjects: Subject[];
  readonly mutants: Mutants;
  readonly breakages: Breakages;
  /** For each function of which it is known, the checks that may run it. */
  readonly reach = new Map<Subject, Checks>();
  /** Whether a check noticed that a function was broken. */
  readonly noticed = new Map<Subject, boolean>();

  constructor(
    change: Change,
    suites: Suite[],
    budget: Budget,
    private readonly extent: Extent,
    subjectsWith: (coverage: Coverage) => Subject[],
    likely: Checks = NONE,
  ) {
    this.coverage = new Coverage(suites);
    this.subjects = subjectsWith(this.coverage);
    this.mutants = new Mutants(suites, budget, likely);
    const side = suites[0]?.column === 'base' ? 'before' : 'after';
    this.breakages = new Breakages(change, side, this.subjects, this.coverage);
    for (const subject of this.subjects) {
      const checks = this.coverage.running(subject.path, this.spotsOf(subject));
      if (checks.size > 0) this.reach.set(subject, checks);
    }
  }

  /** The checks that notice when these functions are broken. One that does has run one of them. */
  noticing(broken: Broken[], among: Checks, each = false): Checks | undefined {
    const noticed = this.mutants.noticing(this.breakages.mutant(...broken), among, each);
    const [[subject] = []] = broken;
    if (subject && broken.length === 1 && noticed?.size && !this.reach.get(subject)?.size)
      this.reach.set(subject, this.mutants.all);
    return noticed;
  }

  /** Coverage can miss a process, so a function counts as never run only when nothing minds that it throws. */
  findUnreached(): void {
    const { all } = this.mutants;
    const trapped = this.missed().flatMap((subject): Broken[] => {
      const trap = this.trapOf(subject);
      return trap ? [[subject, trap]] : [];
    });
    const together = trapped.length > 1 ? this.noticing(trapped, all) : undefined;
    const quiet = trapped.filter((each) => together?.size === 0 || this.noticing([each], all)?.size === 0);
    const paths = this.subjects.map(({ path }) => path);
    for (const subject of this.missed()) {
      if (this.isWatched(subject) || (quiet.some(([each]) => each === subject) && !this.mutants.mayRunCopy(paths)))
        this.reach.set(subject, NONE);
    }
  }

  /** The functions that a check should run, and that none is known to. */
  missed(): Subject[] {
    return this.subjects.filter((subject) => !subject.exempt && !this.reach.has(subject));
  }

  isWatched(subject: Subject): boolean {
    return this.coverage.watches(subject.path, this.spotsOf(subject));
  }

  private trapOf({ parsed }: Subject): Breakage | undefined {
    return this.extent === 'change' ? parsed?.lineTraps : parsed?.trap;
  }

  private spotsOf({ entries, statements }: Subject): Spot[] {
    return this.extent === 'change' ? statements.map(({ spot }) => spot) : entries;
  }
}
