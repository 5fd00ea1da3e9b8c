import type { z } from 'zod';
import type { Role, ServiceRole } from './actor';

/** One thing that a caller can ask. Its HTTP route, NATS call, client method and reference all come from this. */
export interface Operation {
  summary: string;
  /** A command may write events, and takes an idempotency key. A query never does. */
  kind: 'command' | 'query';
  /** Left out for what only Countersign's own services ask. `{name}` is a field of the input. */
  route?: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /v1/${string}`;
  /** Default: 200. */
  status?: 201 | 202;
  /** Who gets past the door. The rules then decide by the caller's relation to the task. */
  roles: readonly (Role | ServiceRole)[];
  input: z.ZodObject;
  output: z.ZodType;
}

export type Operations = Record<string, Operation>;

export const ACTORS = ['assigner', 'worker', 'verifier', 'viewer'] as const;
export const READERS = [...ACTORS, 'service:reconciler', 'service:escalation', 'service:forge'] as const;
