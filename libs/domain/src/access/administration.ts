// What the admin of a project may do to actors, and learn of them.
import { type Actor, hasRole, type Role, sees, type Sight } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import { type Decision, invalid, notFound } from '../decision';
import { holderOf } from './holder';
import { isPlainAdmin, isWithin, type Member, projectsOf, rolesIn, seenFrom } from './membership';

/** A command's decision, or as much of one as a query has. */
export type Asking = Pick<Decision, 'installation' | 'identity' | 'caller'>;

/** The caller's projects, and those of them that they administer. */
function reachOf({ installation, identity, caller }: Asking): { known: Sight; administered: Sight } {
  if (hasRole(caller, 'admin')) return { known: 'everything', administered: 'everything' };
  const { projects, rolesIn } = holderOf(installation, identity);
  return { known: projects, administered: projects.filter((project) => rolesIn(project).includes('admin')) };
}

/** The actor as the caller may know them, if at all. */
export const asKnown = (decision: Asking, actor: Actor | undefined): Actor | undefined =>
  actor && seenFrom(decision.installation, reachOf(decision).known, actor);

/** An actor of other projects is answered for as one that does not exist. */
export function knownActor(decision: Asking, name: string): Actor {
  const actor = decision.installation.actors.get(name);
  return actor && asKnown(decision, actor) ? actor : notFound(`There is no actor ${name}.`);
}

/** Lets through a plain admin, and whoever is an admin of every project that the actor is in. */
export function requireAdminOf(decision: Asking, actor: Actor): void {
  knownActor(decision, actor.name);
  if (isWithin(actor, reachOf(decision).administered)) return;
  const { name } = decision.caller;
  const where = isPlainAdmin(actor) ? 'the whole installation' : `every project that ${actor.name} is in`;
  throw new Problem('E_FORBIDDEN', `That takes an admin of ${where}, which ${name} is not.`);
}

const areSame = (one: readonly Role[] = [], other: readonly Role[] = []): boolean =>
  one.every((role) => other.includes(role)) && other.every((role) => one.includes(role));

const ownRoles = ({ projects = {} }: Member, project: string): Role[] | undefined =>
  Object.hasOwn(projects, project) ? projects[project] : undefined;

/**
 * The roles that an actor has once the caller has given these. What is given replaces only what the caller administers.
 * The rest stays, and may be repeated as it is, so that an actor can be read, changed and sent back.
 */
export function grant(decision: Decision, given: Partial<Member>, before?: Actor): Member {
  const { known, administered } = reachOf(decision);
  const had: Member = before ?? { roles: [] };
  const refuse = (what: string, advice = ''): never => {
    throw new Problem('E_FORBIDDEN', `${decision.caller.name} is no admin of ${what}.${advice}`);
  };
  for (const [project, roles] of Object.entries(given.projects ?? {})) {
    if (!decision.installation.projects.has(project) || !sees(known, project))
      invalid(`/projects/${project}`, 'there is no such project');
    if (!sees(administered, project) && !areSame(roles, ownRoles(had, project))) refuse(project);
  }
  const changesPlain = given.roles && !areSame(given.roles, asKnown(decision, before)?.roles);
  if (changesPlain && administered !== 'everything') {
    const advice = ' Give roles for one project, under `projects` or with --project.';
    if (given.roles?.includes('admin') || isPlainAdmin(had)) refuse('the whole installation', advice);
    if (!sees(administered, DEFAULT_PROJECT)) refuse(`${DEFAULT_PROJECT}, where plain roles hold`, advice);
  }

  const kept = Object.entries(had.projects ?? {}).filter(
    ([project]) => !given.projects || !sees(administered, project),
  );
  const projects = { ...Object.fromEntries(kept), ...given.projects };
  const granted = {
    roles: (sees(administered, DEFAULT_PROJECT) && given.roles) || had.roles,
    projects: Object.keys(projects).length > 0 ? projects : undefined,
  };
  if (before) requireMayWiden(decision, before, granted);
  return granted;
}

/**
 * A further project takes the actor out of the hands of its present admins, so it is theirs to add. And an admin who issued
 * a token may have kept it, so that token must not come to open a project of which they were no admin.
 */
function requireMayWiden(decision: Decision, before: Actor, after: Member): void {
  const isPromoted = isPlainAdmin(after) && !isPlainAdmin(before);
  if (!isPromoted && projectsOf(after).every((project) => rolesIn(before, project).length > 0)) return;
  requireAdminOf(decision, before);
  const exposed = before.token_ids.filter(
    (id) => !isWithin(after, decision.installation.tokens.get(id)?.good_for ?? 'everything'),
  );
  if (exposed.length === 0) return;
  throw new Problem(
    'E_INVALID_STATE',
    `A project’s admin issued tokens of ${before.name}, and would gain these roles through them. ` +
      `Revoke ${exposed.join(', ')}, then give the roles, and then issue a new token.`,
  );
}

/**
 * A manager and forge users can approve, and an issuer can put the actor in a further project without asking anyone.
 * So those that a project's admin sets are bound to the actor's present projects, all of which that admin administers.
 */
export function setFor(
  decision: Decision,
  given: Member & { manager?: string | null; forge_users?: string[] },
  before?: Actor,
): Actor['set_for'] {
  const { administered } = reachOf(decision);
  const bounds = (['manager', 'forge_users'] as const).flatMap((field) => {
    const own = administered !== 'everything' && given[field]?.length ? projectsOf(given) : undefined;
    const projects = given[field] === undefined ? before?.set_for?.[field] : own;
    return projects ? [[field, projects] as const] : [];
  });
  return bounds.length > 0 ? Object.fromEntries(bounds) : undefined;
}

/** The projects that a token which the caller issues may ever open. Undefined stands for any. */
export function goodFor(decision: Decision, actor: Actor): string[] | undefined {
  const { identity, installation } = decision;
  // Nobody comes to know a token of one's own but whoever knows the one that asks for it.
  if (identity.kind === 'token' && identity.name === actor.name)
    return installation.tokens.get(identity.token_id)?.good_for;
  const { administered } = reachOf(decision);
  return administered === 'everything' ? undefined : [...administered];
}
