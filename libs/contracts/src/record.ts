import { z } from 'zod';

export const Fault = z.object({
  kind: z.enum(['edited', 'removed', 'reordered', 'cut', 'rewritten', 'projection']),
  position: z.int(),
  detail: z.string(),
});
export type Fault = z.infer<typeof Fault>;

export const Audit = z.object({
  ok: z.boolean(),
  checked: z.int().describe('How many events were found sound.'),
  broken_at: z.int().nullable().describe('The first bad position.'),
  fault: Fault.optional(),
});
export type Audit = z.infer<typeof Audit>;
