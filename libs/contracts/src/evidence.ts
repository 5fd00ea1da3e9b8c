import { z } from 'zod';
import { Finding } from './finding';

export const Examined = z
  .enum(['witnessed', 'unnoticed', 'ran', 'never_ran', 'not_examined'])
  .describe(
    '`witnessed`: a test fails when it is broken. `unnoticed`: it was broken, and every test passed. `ran`: it runs, and was not broken.',
  );
export type Examined = z.infer<typeof Examined>;

/** What the tests show of the changed code. Paths and lines are those of the claimed commit. */
export const Evidence = z.object({
  totals: z.record(Examined, z.int()).describe('How many changed lines have each status.'),
  gaps: z.array(Finding).describe('What no test would notice. One that is `blocking` holds the claim.'),
  functions: z.array(
    z.object({
      path: z.string(),
      line: z.int(),
      name: z.string(),
      status: Examined,
      exempt: z.string().optional().describe('Why it asks for no witness.'),
    }),
  ),
  statements: z.array(
    z.object({
      path: z.string(),
      lines: z.array(z.int()),
      status: Examined,
      mutant: z.string().optional().describe('How it was broken.'),
    }),
  ),
  criteria: z
    .array(z.object({ number: z.int(), witnesses: z.array(z.string()) }))
    .describe('The witnesses among the tests that the claim tied to each criterion.'),
  duration_ms: z.number().describe('The time of the runs that broke the change.'),
  suite_ms: z.number().describe('The time of one run of the steps that they used.'),
});
export type Evidence = z.infer<typeof Evidence>;
