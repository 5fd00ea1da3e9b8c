import { z } from 'zod';
import { ACTORS, type Operations } from '../operation';

export const inspectorOperations = {
  create_sign_in_link: {
    summary: 'Make a link that signs one browser in to the inspector as you. It works once, within 15 minutes.',
    kind: 'query',
    route: 'POST /v1/sign-in-links',
    status: 201,
    roles: ACTORS,
    input: z.strictObject({}),
    output: z.object({ url: z.string(), expires_at: z.string() }),
  },
} as const satisfies Operations;
