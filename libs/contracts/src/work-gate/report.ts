import { z } from 'zod';
import { Digest } from '../scalars';
import { PreEditContract } from './before-editing';
import { ReviewName, ReviewStatus } from './gate-run';
import { GradedCheck } from './receipt';

export const ReviewFinding = z.object({
  code: z.string(),
  severity: z.enum(['error', 'warning']),
  where: z.string().describe('A field of the input, a file or a check.'),
  message: z.string(),
  remedy: z.string(),
});
export type ReviewFinding = z.infer<typeof ReviewFinding>;

export const Assessment = z.object({
  status: ReviewStatus.describe('Any error gives `fail`, else any warning gives `warn`.'),
  findings: z.array(ReviewFinding).describe('Errors first.'),
  findings_omitted: z.int().optional(),
});
export type Assessment = z.infer<typeof Assessment>;

export const ReviewReport = Assessment.extend({
  review: ReviewName,
  inputs_present: z.boolean(),
  evidence_present: z.boolean(),
  next_question: z.string().optional().describe('From grill_me: what to ask the user next.'),
  contract: PreEditContract.extend({ id: Digest }).optional().describe('The accepted pre-edit contract.'),
  blast_radius: z.object({ rating: z.enum(['low', 'medium', 'high']), reasons: z.array(z.string()) }).optional(),
  checks: z.array(GradedCheck).optional().describe('The result that counts for each check, and its grade.'),
  sections: z.record(z.string(), ReviewStatus).optional().describe('From review_agent_session.'),
});
export type ReviewReport = z.infer<typeof ReviewReport>;
