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
