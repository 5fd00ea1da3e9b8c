import { z } from 'zod';

export const NoticeKind = z.enum([
  'escalation',
  'evidence',
  'regression',
  'deadline',
  'blocked',
  'review',
  'approval',
  'pool_down',
  'red_branch',
  'proposal',
]);
export type NoticeKind = z.infer<typeof NoticeKind>;

export const Delivery = z.object({
  webhook: z.string(),
  level: z.int(),
  attempt: z.int(),
  status: z.enum(['sending', 'delivered', 'failed']),
  time: z.string(),
  error: z.string().optional(),
});
export type Delivery = z.infer<typeof Delivery>;

/** Something that a person must hear of. It climbs from one level of recipients to the next until acknowledged. */
export const Notice = z.object({
  id: z.string(),
  project: z.string(),
  kind: NoticeKind,
  task_id: z.string().optional(),
  pool: z.string().optional(),
  repository: z.string().optional().describe('For a red branch.'),
  branch: z.string().optional(),
  detail: z.string(),
  opened_at: z.string(),
  position: z.int(),
  levels: z.array(z.object({ recipients: z.array(z.string()), time: z.string() })),
  deliveries: z.array(Delivery).describe('The latest attempt for each webhook and level.'),
  acknowledged: z.object({ by: z.string(), time: z.string() }).optional(),
  closed_at: z.string().optional(),
});
export type Notice = z.infer<typeof Notice>;

/** An answered notice climbs no further, and nothing more is sent about it. */
export const isAnswered = ({ acknowledged, closed_at }: Notice): boolean => Boolean(acknowledged ?? closed_at);
