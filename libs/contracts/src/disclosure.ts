import { z } from 'zod';

export const DisclosureCode = z.enum([
  'synthetic_data',
  'no_provenance',
  'self_authored_steps',
  'tests_changed',
  'change_not_demonstrated',
  'flaky',
]);
export type DisclosureCode = z.infer<typeof DisclosureCode>;

export const Disclosure = z.object({ code: DisclosureCode, detail: z.string() });
export type Disclosure = z.infer<typeof Disclosure>;
