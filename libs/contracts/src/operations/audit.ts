import { z } from 'zod';
import { ACTORS, type Operations } from '../operation';
import { Audit } from '../record';

export const auditOperations = {
  verify_audit: {
    summary: 'Check the whole log against its hashes, the signed checkpoints and the projections.',
    kind: 'query',
    route: 'GET /v1/audit/verify',
    roles: ACTORS,
    input: z.strictObject({}),
    output: Audit,
  },
} as const satisfies Operations;
