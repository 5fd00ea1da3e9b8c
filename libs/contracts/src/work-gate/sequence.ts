import { z } from 'zod';
import { ReviewName } from './gate-run';

export const Completeness = z.object({
  classification: z.enum(['complete', 'partial', 'missing', 'stale', 'out_of_order']),
  gaps: z.array(z.object({ review: ReviewName, problem: z.string() })),
  next_review: ReviewName.optional().describe('Run this review, then each one after it.'),
});
export type Completeness = z.infer<typeof Completeness>;
