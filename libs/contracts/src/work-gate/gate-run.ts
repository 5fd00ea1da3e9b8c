import { z } from 'zod';
import { Scope } from '../finding';
import { Digest, list } from '../scalars';

/** In the order in which they are run. */
export const reviewNames = [
  'grill_me',
  'create_pre_edit_contract',
  'review_build_plan',
  'review_proposed_file_plan',
  'review_repo_structure',
  'review_implementation_against_contract',
  'review_agent_final_response',
  'review_agent_session',
] as const;

export const ReviewName = z.enum(reviewNames);
export type ReviewName = z.infer<typeof ReviewName>;

export const ReviewStatus = z.enum(['pass', 'warn', 'fail']);
export type ReviewStatus = z.infer<typeof ReviewStatus>;

/** What later reviews and the claim need of a pre-edit contract. */
export const ContractTerms = z.strictObject({
  id: Digest.describe('The SHA-256 digest of the whole pre-edit contract.'),
  likely_files: list(z.string()),
  checks: list(z.string()),
  scope: Scope.optional().describe('Holds in addition to the scope of the task, so it can only narrow it.'),
});
export type ContractTerms = z.infer<typeof ContractTerms>;

/** One run of one review, as a task records it: no payloads. */
export const GateRun = z.strictObject({
  review: ReviewName,
  status: ReviewStatus,
  inputs_present: z.boolean().describe('Every part that the review needs was given.'),
  evidence_present: z
    .boolean()
    .describe('Every required check had a fresh record. A review that comes before the checks needs only its inputs.'),
  codes: list(z.string().max(100), 100).describe('The code of each kind of finding.'),
  contract: ContractTerms.optional().describe('Only from a `create_pre_edit_contract` that did not fail.'),
  worker: z.string().optional().describe('The only assignee for whom it counts. An overseer’s run counts for any.'),
});
export type GateRun = z.infer<typeof GateRun>;

export type TimedGateRun = GateRun & { time: string };
