import { z } from 'zod';
import { nonBlank, Text } from './scalars';

export const GateCode = z.enum([
  'debt_marker_found',
  'scaffolding_found',
  'warnings_found',
  'secret_found',
  'test_tampering_found',
  'translation_missing',
  'out_of_scope',
  'untested_change',
]);
export type GateCode = z.infer<typeof GateCode>;

export const Finding = z.object({
  code: GateCode,
  rule: z.string(),
  path: z.string().describe('A file, or `summary` or `evidence/KIND` for attached text.'),
  line: z.int().nonnegative(),
  message: z.string(),
  remedy: z.string(),
  blocking: z.boolean().describe('False for a warning, a waived finding, or one from a gate set to `observe`.'),
  waived: z.boolean().optional(),
});
export type Finding = z.infer<typeof Finding>;

export const blockingFirst = (findings: Finding[]): Finding[] =>
  findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));

/** `strict` also blocks what `enforce` only warns of. Only `translation_missing` is `off` by default. */
export const GateMode = z.enum(['off', 'observe', 'enforce', 'strict']);
export type GateMode = z.infer<typeof GateMode>;

export const GateModes = z.partialRecord(GateCode, GateMode);
export type GateModes = z.infer<typeof GateModes>;

export const Waiver = z.strictObject({
  code: GateCode,
  rule: nonBlank(100).optional().describe('Only this rule of the gate.'),
  path: nonBlank(1024).optional().describe('Only files that match this path or glob.'),
  reason: Text,
});
export type Waiver = z.infer<typeof Waiver>;

export const Scope = z.strictObject({
  allow: z.array(nonBlank(1024)).optional().describe('Paths or globs. When given, nothing else may change.'),
  forbid: z.array(nonBlank(1024)).optional().describe('Paths or globs that must not change.'),
});
export type Scope = z.infer<typeof Scope>;

/** All that the gates need to know of the policy and the contract. A change must be inside every scope. */
export const GateSettings = z.object({ modes: GateModes, waivers: z.array(Waiver), scopes: z.array(Scope) });
export type GateSettings = z.infer<typeof GateSettings>;
