import { limits } from '@countersign/contracts/limits';
import type { ProblemDetails } from '@countersign/contracts/problem';
import { z } from 'zod';

export const CallKey = z.string().regex(/^[\x20-\x7e]{1,255}$/, 'must be 1 to 255 printable ASCII characters');

const Call = z.strictObject({
  id: CallKey.describe('Correlates the outcome. For a command it is also the idempotency key.'),
  operation: z.string(),
  input: z.unknown().optional(),
  traceparent: z.string().nullish(),
});
export type Call = z.infer<typeof Call>;

/** The body of a message to tasks. Its calls share one signature and nothing else. */
export const Envelope = z.strictObject({
  issued_at: z.iso.datetime({ offset: true }),
  reply_to: z.string().nullish().describe('An inbox for the outcomes. Default: the request’s reply subject.'),
  calls: z.array(Call).min(1).max(limits.callsPerMessage),
});
export type Envelope = z.infer<typeof Envelope>;

/** Outcomes come as they are ready, several to a message. One without `id` is about a message that cannot be read. */
export type Outcome = { id: string; result: unknown } | { id?: string; problem: ProblemDetails };

export interface Outcomes {
  outcomes: Outcome[];
}

/** The body of a request for an orchestrator's consumer. It may be empty. */
export const ConsumerRequest = z.strictObject({
  after: z.int().min(0).optional().describe('Start again after this position. Default: go on, or start at the oldest.'),
});
export type ConsumerRequest = z.infer<typeof ConsumerRequest>;

export const OpenedConsumer = z.object({ stream: z.string(), consumer: z.string() });
export type OpenedConsumer = z.infer<typeof OpenedConsumer>;
