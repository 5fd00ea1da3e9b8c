import { z } from 'zod';
import { DisclosureCode } from './disclosure';
import { Finding } from './finding';
import { ClaimedCriteria, ClaimedKind, WrongTests } from './kind';
import { Deferral } from './red-branch';
import { CriterionReview, RunResult, StepResult } from './run';
import { Digest } from './scalars';

/** A step's result on the record. Its log, and all of a hidden step's result but its status, are stored apart. */
export const RecordedStep = StepResult.omit({ log: true }).extend({
  soft: z.boolean().optional(),
  hidden: z.boolean().optional(),
  log_digest: Digest.optional(),
});
export type RecordedStep = z.infer<typeof RecordedStep>;

export const RecordedResult = RunResult.extend({
  worker: z.string(),
  steps: z.array(RecordedStep),
  diff_digest: Digest.optional().describe('The claim’s diff, with the tests that it is held for, as JSON.'),
  report_digest: Digest.optional().describe('Present when this result was shortened to fit an event: the whole.'),
});
export type RecordedResult = z.infer<typeof RecordedResult>;

const Verdict = z.object({
  verdict: z.enum(['verified', 'rejected']),
  by: z.string(),
  time: z.string(),
  notes: z.string().optional(),
  criteria: z.array(CriterionReview).optional(),
  held_for: z.array(DisclosureCode).optional().describe('The disclosures that nobody had accepted in advance.'),
});

const Approval = z.object({
  decision: z.enum(['approved', 'rejected']),
  by: z.string(),
  time: z.string(),
  notes: z.string().optional(),
  acknowledged: z.array(DisclosureCode),
});

export const SubmittedClaim = z.object({
  claimant: z.string(),
  team: z.string().optional(),
  summary: z.string(),
  commit: z.string().optional(),
  bundle: Digest.optional().describe('The git bundle in which the commit was sent.'),
  kind: ClaimedKind.optional(),
  late: z.boolean().optional().describe('It was called a refactor only after another claim was held or rejected.'),
  wrong_tests: WrongTests.optional(),
  criteria: ClaimedCriteria.optional(),
  evidence: z.array(z.object({ kind: z.string(), digest: Digest, bytes: z.int() })).optional(),
  findings: z.array(Finding).optional().describe('What the gates noted in the attached text without refusing it.'),
  found: z.string().optional().describe('The evidence on which the reconciler filed this claim.'),
  closes: z.boolean().optional().describe('That evidence is the artifact that closes the task.'),
  pull_request: z
    .object({
      number: z.int(),
      url: z.string(),
      draft: z.boolean().optional(),
      repeat: z.boolean().optional().describe('The commit was judged before.'),
      as_claimed: z
        .boolean()
        .optional()
        .describe('It repeats a claim that was made in another way, in that one’s words.'),
    })
    .optional()
    .describe('Where the commit was pushed. A draft’s claim, or a repeat, costs no strike.'),
});
export type SubmittedClaim = z.infer<typeof SubmittedClaim>;

export const Claim = SubmittedClaim.extend({
  number: z.int(),
  status: z.enum(['open', 'awaiting_approval', 'verified', 'rejected', 'void']),
  replaced: z.boolean().optional().describe('It is void because its maker claimed again while it was held.'),
  submitted_at: z.string(),
  run: z.int().describe('Only this run’s result counts.'),
  run_started_at: z.string(),
  retries: z.int().optional().describe('Runs in a row that were inconclusive or lost.'),
  inconclusive_runs: z.int().optional().describe('Only these count towards an escalation.'),
  inconclusive: z.object({ reason: z.string(), retry_at: z.string() }).optional(),
  deferred: Deferral.extend({ position: z.int() })
    .optional()
    .describe('It waits for a red branch to be mended, and is then judged again.'),
  result: RecordedResult.optional(),
  verdict: Verdict.optional(),
  approval: Approval.optional(),
  dispute: z.object({ by: z.string(), notes: z.string() }).optional().describe('A manager found the rejection wrong.'),
});
export type Claim = z.infer<typeof Claim>;
