import { hash } from 'node:crypto';
import type { ReadyStep } from './brief';
import type { Footprint } from './footprint';
import type { Culprit } from './inconclusive';
import type { TestReport } from './report';
import type { Alarm } from './shortcuts/alarms';
import type { Version } from './versions/version';

export interface Shortfall {
  expected: string;
  actual: string;
}

/** One run of one step. */
export interface Run {
  /** What was expected and what happened, also when they agree. */
  summary: Shortfall;
  /** `exit` is an exit code, for which failing tests may account. None accounts for a timeout, a limit or an `expect`. */
  failure?: 'exit' | 'expect' | 'cut off';
  /** Why it could not be made. `unfit` is the version's doing: its set-up fails, or it needs a tool that is not there. */
  unable?: { outcome: 'failed' | 'inconclusive'; unfit: boolean; culprit?: Culprit };
  report: TestReport;
  /** A probe attached to something. Otherwise the command ran as it would without them. */
  probed: boolean;
  /** The files that were no longer as committed once it had run. */
  rewritten: string[];
  /** Absent where it is not known, and then the run may have read anything. */
  footprint?: Footprint;
  /** It was made for an earlier claim. */
  remembered?: boolean;
  /** When a remembered run was really made, in Unix milliseconds. One that is put together from it must keep this. */
  madeAt?: number;
  /** Says which of its results are those of the base's run, and why. */
  carried?: string;
  /** Some of its results are from other code, which only a repository with `only_reaching_tests` takes for this. */
  partial?: boolean;
  /** The time of all that it took, such as a checkout and a set-up, and of the step's command alone. */
  ms: number;
  commandMs: number;
  log: string;
  notes: string[];
}

export interface RunOptions {
  /** Counts the runs that are otherwise the same, from 0. */
  attempt?: number;
  /** The tests to run. A runner that cannot choose among its tests runs more of them. */
  only?: { unit: string; name?: string }[];
  /** Without the other tests of their units. */
  byName?: boolean;
  /** Where units share a process, the others are loaded too, since a test may rely on what loading one does. */
  loadAll?: boolean;
  /** What is chosen may be no unit of this version. Otherwise the whole step runs after a chosen unit gave no result. */
  mayMiss?: boolean;
  /** Its results will stand in a whole run, so it gets a canary and is searched for rewritten files as that is. */
  vouched?: boolean;
  /** It may stop at its first failure. */
  bail?: boolean;
  /** Its runners are started as they were before, without the rest of the command or the steps before it. */
  direct?: boolean;
  /** Whether it reports coverage. The first whole run of a version does. */
  watch?: boolean;
  /** It must not find what an earlier run of the step left in the checkout. */
  fresh?: boolean;
  without?: 'coverage' | 'canary' | 'probes';
  /** Texts by path, that stand in the version's checkout for this run alone. */
  patch?: Record<string, string>;
  /** A timeout, which counts if it is shorter than the step's. */
  seconds?: number;
}

export interface RunRequest extends RunOptions {
  key: string;
  step: ReadyStep;
  /** Absent for a step that has no checkout. */
  version?: Version;
  /** It is not needed yet, and is worth making only beside one that is. */
  ahead?: boolean;
  alarm?: Alarm;
}

/** The runs so far, by the key of their request. */
export type Results = ReadonlyMap<string, Run>;

/** Ends a judgement that cannot go on. It is no Error, since a stack trace would cost more than most judgements. */
export class RunsNeeded {
  /** `guess` is a run that is like the one asked for, if all goes as it usually does. */
  constructor(
    readonly requests: RunRequest[],
    readonly guess?: Run,
  ) {}
}

/** Ends the judgement of a step that could not be run. */
export class Unable {
  constructor(
    readonly step: ReadyStep,
    readonly outcome: 'failed' | 'inconclusive',
    readonly reason: string,
  ) {}
}

/** What `judge` gives, or what ended it. */
export function tentatively<Result>(judge: () => Result): Result | RunsNeeded | Unable {
  try {
    return judge();
  } catch (thrown) {
    if (thrown instanceof RunsNeeded || thrown instanceof Unable) return thrown;
    throw thrown;
  }
}

/** The runs of one step. The rules read them as if all had been made, and asking for one that has not throws RunsNeeded. */
export class StepRuns {
  constructor(
    readonly step: ReadyStep,
    private readonly results: Results,
    private readonly usual: RunOptions = {},
  ) {}

  /** The same step, from now on without coverage, the canary or the probes. */
  without(without: RunOptions['without']): StepRuns {
    return new StepRuns(this.step, this.results, { without });
  }

  of(step: ReadyStep): StepRuns {
    return new StepRuns(step, this.results);
  }

  /** A run of a version, if it has been made. */
  peek(version: Version | undefined, options?: RunOptions): Run | undefined {
    return this.results.get(this.request(version, options).key);
  }

  /** The run as far as it had got when this alarm went off, if it has. */
  soFar({ key }: Alarm): Run | undefined {
    return this.results.get(key);
  }

  /** Asks for a run of each version at once. */
  need(versions: (Version | undefined)[], options?: RunOptions): void {
    const requests = new Map(versions.map((version) => this.request(version, options)).map((each) => [each.key, each]));
    const missing = [...requests.values()].filter(({ key }) => !this.results.has(key));
    if (missing.length > 0) throw new RunsNeeded(missing);
  }

  /** A version that is unfit counts as one that fails, since the claim need only make its own work. So does any mutant. */
  on(version: Version | undefined, options: RunOptions = {}, guess?: Run): Run {
    const request = this.request(version, options);
    const run = this.results.get(request.key);
    if (!run) throw new RunsNeeded([request], guess);
    const mustWork = version?.isClaim ?? true;
    if (run.unable && !options.patch && (mustWork || !run.unable.unfit))
      throw new Unable(this.step, run.unable.outcome, run.summary.actual);
    return run;
  }

  request(version: Version | undefined, given: RunOptions = {}): RunRequest {
    const options = { ...this.usual, ...given };
    const {
      attempt = 0,
      only,
      byName,
      loadAll,
      mayMiss,
      vouched,
      bail,
      direct,
      watch,
      fresh,
      without,
      patch,
    } = options;
    const key = JSON.stringify([
      this.step.name,
      version?.key,
      attempt,
      only,
      byName,
      loadAll,
      mayMiss,
      vouched,
      bail,
      direct,
      watch,
      fresh,
      without,
      patch && hash('sha256', JSON.stringify(patch)),
    ]);
    return { ...options, key, step: this.step, version };
  }
}

/** How long further runs may take in all, to try tests again or to break the change, where the first took `ms`. */
export const budgetAfter = (ms: number): number => Math.max(30_000, ms);

export const hasTests = (run: Run): boolean => run.report.tests.size > 0;
export const hasResults = (run: Run): boolean => hasTests(run) || run.report.broken.size > 0;
export const hasFailures = ({ report }: Run): boolean =>
  report.broken.size > 0 || [...report.tests.values()].some(({ status }) => status === 'failed');

/** Whether a run failed in a way for which no failing test accounts. */
export const failsBeyondTests = (run: Run): boolean =>
  run.failure !== undefined && (run.failure !== 'exit' || !hasFailures(run));

/** Whether a run never ended, or failed before any runner gave a result. */
export const brokeDown = (run: Run): boolean =>
  run.failure === 'cut off' || (failsBeyondTests(run) && !hasResults(run));
