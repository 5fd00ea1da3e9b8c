import type { TestReport } from '@countersign/proof/report';

export interface Shortfall {
  expected: string;
  actual: string;
}

/** One run of a step on one version of the repository. */
export interface StepRun {
  /** Absent when no runner was recognised, and for a command step. */
  report?: TestReport;
  /** All that was observed, which may be a canary alone. */
  observed?: TestReport;
  /** An exit code other than the expected one. Failing tests may account for it. */
  exit?: Shortfall;
  /** What no failing test accounts for: a timeout, a limit, an expectation on the output. */
  fault?: Shortfall;
  /** The runner failed to start, and its error names a probe. */
  probeFailed?: boolean;
  /** It was ended for its time or for a limit. */
  cutOff?: boolean;
  /** Tests, fixtures and scripts that were no longer as committed once it had run. */
  rewritten: string[];
  /** What was expected and what happened, also when they agree. */
  summary?: Shortfall;
  log: string;
  notes: string[];
  /** Redacts and bounds a text that was taken from this run. */
  clean?: (text: string, maxBytes?: number) => string;
}

export const succeeded = (run: StepRun): boolean => !run.exit && !run.fault;
