import { z } from 'zod';
import { Disclosure } from './disclosure';
import { ClaimedCriteria, WrongTests } from './kind';
import { Notice } from './notice';
import { Proposal } from './proposal';
import { Digest } from './scalars';
import { Escalation, TaskSummary } from './task';

const Action = z
  .enum(['resume', 'reassign', 'cancel', 'acknowledge', 'verify', 'approve', 'reject'])
  .describe('`reject` is a `verify` call on a claimed task, and an `approve` call on one that awaits approval.');
export type Action = z.infer<typeof Action>;

export const Rejection = z.object({
  task_id: z.string(),
  claim: z.int(),
  strike: z.int().optional().describe('Absent for a claim that the reconciler filed.'),
  claimant: z.string(),
  commit: z.string().optional(),
  time: z.string(),
  output: z.string().describe('What the verifiers found. Of a hidden step it has only the name.'),
  logs: z.array(z.object({ step: z.string(), digest: Digest })).describe('Of failed steps, for `get_artifact`.'),
});
export type Rejection = z.infer<typeof Rejection>;

/** A notice with what its reader needs in order to act. */
export const Dossier = Notice.extend({
  task: TaskSummary.optional(),
  reason: Escalation.shape.reason.optional(),
  advice: z.string().describe('What to do about the cause, which is `detail`.'),
  rejections: z.array(Rejection).describe('For an escalation: those of the whole supersedes chain, oldest first.'),
  guidance: z.string().optional().describe('For an escalation: what a manager said on resuming the task before.'),
  proposal: Proposal.optional().describe('For a proposed follow-up.'),
  refusal: z.string().optional().describe('For an escalation over gate refusals: the findings of the last.'),
});
export type Dossier = z.infer<typeof Dossier>;

export const WaitingClaim = z.object({
  task: TaskSummary,
  claim: z.int(),
  run: z.int().describe('Goes with `claim` in a verdict or an approval.'),
  claimant: z.string(),
  commit: z.string().optional(),
  summary: z.string().describe('The claimant’s own account, which nobody has checked.'),
  found: z.string().optional().describe('For a claim that the reconciler filed: what it found.'),
  wrong_tests: WrongTests.optional().describe('Tests that the claimant says were wrong, also unchecked.'),
  criteria: ClaimedCriteria.optional().describe('What the claimant says of each criterion.'),
  acceptance_criteria: z.array(z.string()),
  output: z.string().describe('What the verifiers found so far.'),
  disclosures: z.array(Disclosure).describe('Those that an approval must acknowledge.'),
  may_stand: z.boolean().optional().describe('The reader may give `stand` with an approval.'),
  actions: z.array(Action),
});
export type WaitingClaim = z.infer<typeof WaitingClaim>;

export const Inbox = z.object({
  notices: z
    .array(
      Dossier.extend({
        claim: z.int().optional().describe('The claim that a verdict or an approval would be about.'),
        waiting: WaitingClaim.optional().describe('That claim, with what its judge needs.'),
        escalation: z.string().optional().describe('The `notice_id` that a resolution would name.'),
        may_steer: z
          .boolean()
          .optional()
          .describe('The task is blocked or late, and the reader may call `assign_task` or `cancel_task`.'),
        actions: z.array(Action),
      }),
    )
    .describe('Escalations first, then oldest first.'),
  approvals: z.array(WaitingClaim),
  reviews: z.array(WaitingClaim),
  more: z.boolean().describe('A list was cut at `limit`.'),
  next_cursor: z.string().optional().describe('Absent on the last page.'),
});
export type Inbox = z.infer<typeof Inbox>;
