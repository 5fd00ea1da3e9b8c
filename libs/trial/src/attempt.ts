import type { TrialResult } from '@countersign/contracts/trial';
import type { Step } from '@countersign/contracts/step';
import { type Lack, lacksIn } from '@countersign/proof/lacks';
import { testsWith } from '@countersign/proof/report';
import { hasFailures, hasResults, type Run } from '@countersign/proof/runs';

export type NamedStep = Step & { name: string };
export type Settings = Omit<TrialResult['repository'], 'default_steps'> & { default_steps: NamedStep[] };

/** One run of each step that can be tried, in one checkout, with one choice of settings. */
export interface Attempt {
  settings: Settings;
  runs: Ran[];
}

export interface Ran {
  step: NamedStep;
  run: Run;
}

/** Something that did not pass: a test, a file that did not load, or a whole command, which has no id. */
export interface Failure {
  id?: string;
  unit: string;
  message: string;
  lacks: Lack[];
}

/** Reading more of them tells nothing new, and a suite without its database may have thousands. */
const READ_MESSAGES = 200;

export const stoppedRunOf = ({ runs }: Attempt): Run | undefined => runs.find(({ run }) => run.unable)?.run;

/** Why the attempt could not be made, if it could not. */
export const stoppageOf = (attempt: Attempt): string | undefined => stoppedRunOf(attempt)?.summary.actual;

const countOf = ({ runs }: Attempt, status: 'passed' | 'skipped'): number =>
  runs.reduce((sum, { run }) => sum + testsWith(run.report, status).length, 0);

export function failuresIn({ runs }: Attempt): Failure[] {
  return runs.flatMap(({ run }) => {
    const ofTests = [
      ...testsWith(run.report, 'failed'),
      ...[...run.report.broken].map(([unit, message]) => ({ id: unit || undefined, unit, message })),
    ];
    // A hook that cannot connect may only time out, and leave the cause to the log.
    const ofLog = lacksIn(run.log);
    const failures = hasFailures(run) ? ofTests : run.failure ? [{ unit: '', message: run.log }] : [];
    return failures.map((failure, at) => {
      const own = at < READ_MESSAGES ? lacksIn(failure.message) : [];
      return { ...failure, lacks: own.length > 0 ? own : ofLog.filter(({ what }) => what === 'server') };
    });
  });
}

/** Whether any test is seen to pass. A test step that gives no results counts as one. */
export const showsAnything = (attempt: Attempt): boolean =>
  countOf(attempt, 'passed') > 0 || attempt.runs.some(({ step, run }) => passesBlindly(step, run));

const passesBlindly = (step: Step, run: Run): boolean => step.type === 'test' && !run.failure && !hasResults(run);

export const isClean = (attempt: Attempt): boolean =>
  attempt.runs.every(({ run }) => !run.failure && !hasFailures(run)) && countOf(attempt, 'skipped') === 0;

/** What makes one attempt better than another, the weightiest first. */
const meritsOf = (attempt: Attempt): number[] => [
  Number(stoppageOf(attempt) === undefined),
  countOf(attempt, 'passed'),
  attempt.runs.filter(({ run }) => hasResults(run)).length,
  -attempt.runs.filter(({ run }) => run.failure).length,
];

export function isBetter(attempt: Attempt, other: Attempt): boolean {
  const theirs = meritsOf(other);
  const differences = meritsOf(attempt).map((merit, at) => merit - (theirs[at] ?? 0));
  return (differences.find(Boolean) ?? 0) > 0;
}

export const longestMs = ({ runs }: Attempt): number => Math.max(0, ...runs.map(({ run }) => run.commandMs));
