import { z } from 'zod';

export const DisclosureCode = z.enum([
  'synthetic_data',
  'no_provenance',
  'self_authored_steps',
  'tests_changed',
  'change_not_demonstrated',
  'flaky',
  'old_failures',
  'exit_code_only',
  'untested_change',
  'criteria_unproven',
]);
export type DisclosureCode = z.infer<typeof DisclosureCode>;

/** Where the data came from is a question for a person each time. */
export const AcceptableCode = DisclosureCode.exclude(['synthetic_data', 'no_provenance']);

export const Disclosure = z.object({
  code: DisclosureCode,
  detail: z.string(),
  paths: z.array(z.string()).optional().describe('Every file that it is about. Absent when they are too many.'),
  tests: z.array(z.string()).optional().describe('Every test that it is about. Absent when they are too many.'),
  unmet: z
    .array(z.int())
    .optional()
    .describe('The criteria that a maker says are unmet. Nobody can accept that in advance.'),
  contested: z
    .array(z.string())
    .optional()
    .describe('The counter-tests that a maker calls wrong. Nobody can accept that in advance.'),
});
export type Disclosure = z.infer<typeof Disclosure>;
