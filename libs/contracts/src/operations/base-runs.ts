import { z } from 'zod';
import { SHARED_RUN_BYTES } from '../base-run';
import type { Operations } from '../operation';
import { Commit, Digest, list, Name, Slug } from '../scalars';

const roles = ['service:verifier'] as const;

export const baseRunOperations = {
  run_base_early: {
    summary: 'Have a pool run the repository’s steps on a commit that will be a task’s base. It is not recorded.',
    kind: 'command',
    route: 'POST /v1/repositories/{name}/early-runs',
    status: 202,
    roles: ['assigner'],
    scope: 'repository',
    input: z.strictObject({ name: Name, base: Commit, pool: Slug.optional() }),
    output: z.object({}),
  },
  share_base_run: {
    summary: 'Keep a run, in base64, for the other workers of the pool.',
    kind: 'command',
    roles,
    scope: 'installation',
    input: z.strictObject({ key: Digest, content: z.base64().max(4 * Math.ceil(SHARED_RUN_BYTES / 3)) }),
    output: z.object({}),
  },
  read_base_run: {
    summary: 'Read the newest run that the pool keeps under any of these keys.',
    kind: 'query',
    roles,
    scope: 'installation',
    input: z.strictObject({ keys: list(Digest, 10) }),
    output: z.object({ content: z.string().optional() }),
  },
} as const satisfies Operations;
