import { z } from 'zod';
import { Name } from './scalars';

export const Role = z.enum(['admin', 'assigner', 'worker', 'verifier', 'viewer']);
export type Role = z.infer<typeof Role>;

export type ServiceRole = `service:${'verifier' | 'reconciler' | 'escalation' | 'forge'}`;

/** The caller, and the assigner of the tasks that it makes for pull requests. */
export const FORGE = 'service:forge';

/** Forges ignore the case of a login. */
export const ForgeUser = z
  .string()
  .max(200)
  .regex(/^[A-Za-z0-9][\w-]*:[^\s:,]+$/, 'must be the name of a forge and a login there, as in gitea:dana')
  .toLowerCase();

export const NewActor = z.strictObject({
  name: Name,
  roles: z.array(Role).min(1).max(Role.options.length),
  team: Name.optional(),
  manager: Name.optional().describe('Who hears of this actor’s escalations.'),
  forge_users: z.array(ForgeUser).max(20).optional().describe('Who the actor is on each forge, as FORGE:LOGIN.'),
});

export const Actor = z.object({ ...NewActor.shape, token_ids: z.array(z.string()) });
export type Actor = z.infer<typeof Actor>;

/** Who is calling: an actor, by one of its tokens, or one of Countersign's own services. */
export interface Caller {
  name: string;
  roles: readonly (Role | ServiceRole)[];
  token_id?: string;
}

/** An admin has every role of an actor, and none of a service. */
export const hasRole = (caller: Pick<Caller, 'roles'>, role: Role | ServiceRole): boolean =>
  caller.roles.includes(role) || (caller.roles.includes('admin') && !role.startsWith('service:'));
