import type { CounterTestResult } from './counter-test';

// The inspector loads these, and its page forbids the code generation that zod tries.

export const counterTestsWith = (
  status: CounterTestResult['status'],
  results: CounterTestResult[] = [],
): CounterTestResult[] => results.filter((result) => result.status === status);

/** Whether the task keeps it from this run on. */
export const isNewlyKept = ({ status, kept }: CounterTestResult): boolean => status === 'failed' && !kept;

/** A contest puts the meaning of these criteria before a person, so the reviewer's word on them rejects nothing. */
export const contestedCriteria = (results?: CounterTestResult[]): number[] =>
  counterTestsWith('contested', results).map(({ criterion }) => criterion);

export const COUNTER_TEST_OUTCOMES: Record<CounterTestResult['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  withdrawn: 'failed, and the reviewer withdrew it',
  contested: 'failed, and the claimant contests it',
  flaky: 'both passed and failed, so it shows nothing',
  not_run: 'could not run',
};
