import { z } from 'zod';

export const Fault = z.object({
  kind: z.enum(['edited', 'removed', 'reordered', 'cut', 'rewritten', 'projection']),
  position: z.int(),
  detail: z.string(),
});
export type Fault = z.infer<typeof Fault>;

/** A DSSE envelope. */
export const Signed = z.object({
  payloadType: z.string(),
  payload: z.base64(),
  signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.base64() })),
});
export type Signed = z.infer<typeof Signed>;

export const Loss = z.object({
  lost_from: z.int(),
  lost_to: z.int(),
  checkpoint_hash: z.string().describe('The hash that was signed for the last of the lost events.'),
});
export type Loss = z.infer<typeof Loss>;

export const Restore = Loss.extend({ position: z.int().describe('Of the event that acknowledges it.') });
export type Restore = z.infer<typeof Restore>;

export const Checkpoint = z.object({
  position: z.int(),
  hash: z.string(),
  time: z.string(),
  restores: z.array(Restore).describe('Every acknowledged loss so far. No later checkpoint drops one.'),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

const anchoring = {
  anchored: Checkpoint.nullable().describe('The latest checkpoint, as the reconciler holds it.'),
  warning: z.string().optional().describe('Why there is no checkpoint to hold the log against.'),
  fault: Fault.optional(),
  missing: Loss.optional().describe('Events that were signed and are gone, as after a restore.'),
};

export const Audit = z.object({
  ok: z.boolean(),
  checked: z.int().describe('How many events were found sound.'),
  broken_at: z.int().nullable().describe('The first bad position.'),
  ...anchoring,
});
export type Audit = z.infer<typeof Audit>;

export const AuditStatus = z.object({
  head: z.int().describe('The position of the last event.'),
  sound: z.boolean().nullable().describe('As last known. Null when the reconciler does not answer.'),
  audited_at: z.string().optional().describe('When the whole log was last checked.'),
  ...anchoring,
  checkpoint: Signed.optional().describe('`anchored`, as it was signed.'),
  public_key: z.string().optional().describe('Checks checkpoints and attestations. PEM.'),
});
export type AuditStatus = z.infer<typeof AuditStatus>;

export const LogPage = z.object({
  text: z.string().describe('The very texts that were hashed, one a line. Empty past the end of the log.'),
  last_hash: z.string().optional().describe('The hash that is stored beside the last of them.'),
  head: z.int(),
});
export type LogPage = z.infer<typeof LogPage>;
