import { z } from 'zod';
import { limits } from '../limits';
import { ACTORS, type Operations, READERS } from '../operation';
import { Audit, AuditStatus, LogPage, Loss, Signed } from '../record';
import { Text } from '../scalars';
import { aboutTask } from './fields';

const read = { kind: 'query', scope: 'installation', roles: ACTORS } as const;

export const auditOperations = {
  verify_audit: {
    ...read,
    summary: 'Check the whole log against its hashes, the signed checkpoints and the projections.',
    route: 'GET /v1/audit/verify',
    scope: 'projects',
    input: z.strictObject({ projections: z.boolean().optional().describe('Default: true.') }),
    output: Audit,
  },
  get_audit_status: {
    ...read,
    summary: 'Say how far the log is anchored and whether it was sound when last looked at, without reading it.',
    route: 'GET /v1/audit/status',
    scope: 'projects',
    input: z.strictObject({
      fresh: z.boolean().optional().describe('Give the reconciler a moment to sign what is new.'),
    }),
    output: AuditStatus,
  },
  read_log: {
    ...read,
    summary: 'Read the log as the texts that were hashed.',
    route: 'GET /v1/audit/log',
    roles: READERS,
    input: z.strictObject({
      after: z.int().nonnegative().optional().describe('Start after this position. Default: 0.'),
      limit: z.int().min(1).max(limits.pageSize).optional().describe('Default: as many as fit a page.'),
    }),
    output: LogPage,
  },
  get_attestation: {
    ...read,
    summary: 'Get a signed in-toto statement that a task is verified.',
    route: 'GET /v1/tasks/{task_id}/attestation',
    scope: 'task',
    input: aboutTask({}),
    output: Signed,
  },
  rebuild_projections: {
    summary: 'Replay the log, and replace every task, claim and notice that differs from it.',
    kind: 'command',
    route: 'POST /v1/audit/rebuild',
    roles: ['admin'],
    scope: 'installation',
    input: z.strictObject({}),
    output: z.object({ repaired: z.int().describe('How many tasks and notices differed.') }),
  },
  acknowledge_restore: {
    summary: 'Put on the record that signed events were lost, so that checkpoints resume.',
    kind: 'command',
    route: 'POST /v1/audit/restores',
    status: 201,
    roles: ['admin'],
    scope: 'installation',
    input: z.strictObject({ reason: Text }),
    output: Loss.extend({ reason: z.string() }),
  },
} as const satisfies Operations;
