import { z } from 'zod';
import { list, Slug } from '../scalars';
import { GateRun, ReviewName, ReviewStatus } from './gate-run';
import { part } from './parts';

const RunRecord = GateRun.omit({ codes: true, contract: true, worker: true }).extend({
  time: z.string().max(100).describe('When it ran, such as 2030-01-31T09:30:00Z.'),
});
export type RunRecord = z.infer<typeof RunRecord>;

export const SelfReported = z.strictObject({
  records: part(list(RunRecord), 'Your own account of the reviews, in the order they ran. Not with a task_id.'),
});
export type SelfReported = z.infer<typeof SelfReported>;

export const Completeness = z.object({
  classification: z.enum(['complete', 'partial', 'missing', 'stale', 'out_of_order']),
  gaps: z.array(z.object({ review: ReviewName, problem: z.string() })),
  next_review: ReviewName.optional().describe('Run this review, then each one after it.'),
});
export type Completeness = z.infer<typeof Completeness>;

export const CompletenessAudit = Completeness.extend({
  source: z.enum(['log', 'self_reported']).describe('Only `log` is Countersign’s own record.'),
  task_id: Slug.optional(),
});
export type CompletenessAudit = z.infer<typeof CompletenessAudit>;

export const SequenceReceipt = CompletenessAudit.extend({
  issued_at: z.string(),
  gates: z.array(
    RunRecord.extend({ status: z.enum([...ReviewStatus.options, 'not_run']), time: z.string().optional() }),
  ),
  signature: z
    .object({ public_key: z.string(), value: z.string() })
    .optional()
    .describe('On a task’s receipt: Ed25519 over every other field, in base64url.'),
});
export type SequenceReceipt = z.infer<typeof SequenceReceipt>;
