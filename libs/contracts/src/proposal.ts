import { z } from 'zod';
import { NewContract } from './contract';

/** A follow-up task that a maker has proposed, and that is no task until an assigner accepts it. */
export const Proposal = z.object({
  number: z.int(),
  status: z.enum(['open', 'accepted', 'declined']),
  by: z.string(),
  title: z.string(),
  contract: NewContract.optional().describe('Only while it is open. The event `proposal.made` keeps it.'),
  notice_id: z.string(),
  task_id: z.string().optional().describe('The task that it became.'),
  reason: z.string().optional().describe('Why it was declined.'),
});
export type Proposal = z.infer<typeof Proposal>;
