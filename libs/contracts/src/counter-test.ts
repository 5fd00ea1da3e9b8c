import { z } from 'zod';

/** A test that a reviewer agent wrote from a criterion. */
export const CounterTest = z.object({
  name: z.string().describe('`counter-N`. A claim contests it by this name in `wrong_tests`.'),
  criterion: z.int().describe('The criterion that it checks, counted from 1.'),
  command: z.string().describe('A test path or a whole command, as in a `test` step.'),
  files: z.record(z.string(), z.string()).optional().describe('Laid into the checkout before it runs.'),
  notes: z.string().optional().describe('Why the reviewer stood by it or withdrew it.'),
});
export type CounterTest = z.infer<typeof CounterTest>;

export const CounterTestResult = CounterTest.extend({
  status: z
    .enum(['passed', 'failed', 'withdrawn', 'contested', 'flaky', 'not_run'])
    .describe('Only `failed` rejects the claim: it failed at every try, and the reviewer stands by it.'),
  kept: z.boolean().optional().describe('It rejected an earlier claim, and is among the task’s `counter_tests`.'),
  output: z.string().optional().describe('How it failed, or why it could not run.'),
});
export type CounterTestResult = z.infer<typeof CounterTestResult>;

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
