import { z } from 'zod';
import type { Operations } from '../operation';
import { Slug } from '../scalars';

const job = z.union([z.strictObject({ task_id: Slug }), z.strictObject({ early_run: Slug })]);

export const loginOperations = {
  get_fetch_login: {
    summary:
      'Get a short-lived login with which git can read a repository, if its forge issues any. It is not recorded.',
    kind: 'query',
    roles: ['service:verifier', 'service:reconciler'],
    scope: 'installation',
    input: z.strictObject({
      url: z.string().max(2000),
      job: job.optional().describe('What a pool has open in that repository. The reconciler names none.'),
    }),
    output: z.object({ login: z.object({ username: z.string(), password: z.string() }).optional() }),
  },
} as const satisfies Operations;
