import { z } from 'zod';
import { Name } from './scalars';

export const Role = z.enum(['admin', 'assigner', 'worker', 'verifier', 'viewer']);
export type Role = z.infer<typeof Role>;

export type ServiceRole = `service:${'verifier' | 'reconciler' | 'escalation'}`;

export const NewActor = z.strictObject({
  name: Name,
  roles: z.array(Role).min(1).max(Role.options.length),
  team: Name.optional(),
  manager: Name.optional().describe('Who hears of this actor’s escalations.'),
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
