import { z } from 'zod';
import { Name, Slug } from './scalars';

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

const Roles = z.array(Role).max(Role.options.length);

const SavedActor = z.strictObject({
  name: Name,
  roles: Roles.describe('They hold in the project `default`, and `admin` holds everywhere.'),
  projects: z.record(Slug, Roles.min(1)).optional().describe('The actor’s roles in each further project.'),
  team: Name.optional(),
  manager: Name.optional().describe('Who hears of this actor’s escalations.'),
  forge_users: z.array(ForgeUser).max(20).optional().describe('Who the actor is on each forge, as FORGE:LOGIN.'),
});

export const NewActor = SavedActor.partial({ roles: true });

const Projects = z.array(z.string()).optional();

/** The `data` of `actor.saved`. */
export const RecordedActor = SavedActor.extend({
  set_for: z
    .object({ manager: Projects, forge_users: Projects })
    .optional()
    .describe('For each of these fields that a project’s admin set, the only projects in which it gives any right.'),
});

export const Grants = SavedActor.pick({ roles: true, projects: true });
export type Grants = z.infer<typeof Grants>;

export const Identified = z.object({
  issuer: z.string(),
  account: z.string().describe('The SHA-256 of the issuer’s URL and the subject.'),
  issued_at: z.string().describe('Of the newest of the issuer’s tokens that was presented.'),
});

/** What a trusted issuer says of one of its accounts. `name` is what a new actor would be called. */
export type Vouched = z.infer<typeof Identified> & { name: string; grants: Grants };

export const Actor = z.object({
  ...RecordedActor.shape,
  token_ids: z.array(z.string()),
  identified: Identified.optional().describe('For an actor that comes through an issuer.'),
  disabled: z.literal(true).optional(),
});
export type Actor = z.infer<typeof Actor>;

/** Who is calling, with one kind for each way in. */
export type Identity =
  /** An actor, by a bearer token, a message signed with one, or a session that stands for one, with its digest. */
  | { kind: 'token'; name: string; token_id: string; held_to?: string; session?: string }
  /** An actor, by a trusted issuer's JWT. It can be traded for a token that works for up to `token_seconds`. */
  | { kind: 'issuer'; name: string; grants: Grants; expires_at: string; token_seconds: number }
  /** One of Countersign's own services, or a pool's worker, by the NATS subject that only it may publish to. */
  | { kind: 'service'; name: ServiceRole }
  | { kind: 'pool'; name: `verifier:${string}`; pool: string }
  /** The tasks service, as it carries out its own settings. */
  | { kind: 'settings'; name: 'service:tasks' };

export type ActorIdentity = Extract<Identity, { kind: 'token' | 'issuer' }>;

/** Someone, with the roles that they have in one project. */
export interface Person {
  name: string;
  roles: readonly (Role | ServiceRole)[];
}

/** The projects whose tasks, notices and events a call may read. */
export type Sight = 'everything' | readonly string[];

/** An identity that has been admitted to one operation, in one project. */
export type Caller = Identity & Person & { project: string; sight: Sight };

export const sees = (sight: Sight, project: string): boolean => sight === 'everything' || sight.includes(project);

/** Services are trusted to pace themselves and to repeat safely, and cannot be revoked. */
export const isService = ({ kind }: Identity): boolean => kind === 'service' || kind === 'pool';

/** An admin has every role of an actor, and none of a service. */
export const hasRole = ({ roles }: Pick<Person, 'roles'>, role: Role | ServiceRole): boolean =>
  roles.includes(role) || (roles.includes('admin') && !role.startsWith('service:'));
