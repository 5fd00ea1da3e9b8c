import type { z } from 'zod';
import type { Role, ServiceRole } from './actor';

/** Where an operation takes place. An input's `project` comes before all of this, and must be one of the caller's. */
export type Scope =
  /** In the project of the task that `task_id` names, or of the notice that `notice_id` names. */
  | 'task'
  | 'notice'
  /** In the project of the repository that `repository` or `name` names. */
  | 'repository'
  /** In one project: that of a task or repository that the input builds on, else the caller's own. */
  | 'project'
  /** It reads across all projects in which the caller has one of its roles. */
  | 'projects'
  /** It is about actors or their tokens. A role in any project lets a caller in, and its rule then decides. */
  | 'actors'
  /** It is about the whole installation. With several projects, only a plain admin or a service gets in. */
  | 'installation';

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
  scope: Scope;
  input: z.ZodObject;
  output: z.ZodType;
}

export type Operations = Record<string, Operation>;

export const ACTORS = ['assigner', 'worker', 'verifier', 'viewer'] as const;
export const READERS = [...ACTORS, 'service:reconciler', 'service:escalation', 'service:forge'] as const;
