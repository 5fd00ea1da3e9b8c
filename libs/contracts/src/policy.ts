import { z } from 'zod';
import { GateModes } from './finding';

export const Policy = z.strictObject({
  gates: GateModes.describe('A gate that is not listed is enforced, except `translation_missing`, which is off.'),
  team_rule: z.enum(['enforce', 'observe']),
  require_steps: z.boolean().describe('No claim is taken on a task without a hard step.'),
});
export type Policy = z.infer<typeof Policy>;
