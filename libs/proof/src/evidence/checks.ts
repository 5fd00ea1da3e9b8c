import type { Comparison } from '../comparison';
import type { JudgedStep } from '../judge-step';
import { hasResults, type Run } from '../runs';
import type { JudgedTest } from '../tests/judge-test';
import { isSteady, type Witness } from '../witnesses';

/** What can notice broken code: a test, or the whole of a step in which no runner starts. */
export type Check = JudgedTest | Comparison;
export type Checks = ReadonlySet<Check>;

/** Whose code the checks run, and in whose wording. */
export type Column = 'claimed' | 'guarded' | 'base';

/** The checks of one step that pass on a version, and can be relied on to. */
export interface Suite {
  comparison: Comparison;
  column: Column;
  run: Run;
  checks: Check[];
}

export const NONE: Checks = new Set();

export const isTest = (check: Check): check is JudgedTest => 'fate' in check;

export const checksOf = (suites: Suite[]): Checks => new Set(suites.flatMap(({ checks }) => checks));

export const without = (one: Checks, other: Checks): Checks => new Set([...one].filter((check) => !other.has(check)));

export const runsCode = ({ report }: Run): boolean => [...report.coverage.values()].some(({ units }) => units.size > 0);

/** A command counts if it was seen to run the change, or is among the `turned`. A linter is neither. */
export function suitesOf(steps: JudgedStep[], column: Column, turned: Witness[] = []): Suite[] {
  const isReliable = (comparison: Comparison, test: JudgedTest): boolean =>
    column === 'claimed'
      ? isSteady(comparison, test)
      : test.name !== undefined && !test.flaky && [test.base, test[column]].every(({ status }) => status === 'passed');
  return steps.flatMap(({ comparison, tests }) => {
    const { run } = comparison[column];
    const isOfInterest = runsCode(run) || turned.some(({ step }) => step === comparison.step);
    const asCommand = isOfInterest && !run.failure && !hasResults(run);
    const checks = asCommand ? [comparison] : tests.filter((test) => isReliable(comparison, test));
    return checks.length > 0 ? { comparison, column, run, checks } : [];
  });
}
