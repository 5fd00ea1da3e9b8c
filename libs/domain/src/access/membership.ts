import { type Actor, type Role, sees, type Sight } from '@countersign/contracts/actor';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import type { Installation } from '../installation';

export type Member = Pick<Actor, 'roles' | 'projects'>;

/** A plain admin is one of the whole installation. */
export const isPlainAdmin = ({ roles }: Member): boolean => roles.includes('admin');

export function rolesIn(member: Member, project: string): Role[] {
  const plain = project === DEFAULT_PROJECT ? member.roles : member.roles.filter((role) => role === 'admin');
  const { projects } = member;
  return projects && Object.hasOwn(projects, project) ? [...new Set([...plain, ...(projects[project] ?? [])])] : plain;
}

/** Those in which they were given a role. A plain admin's role holds in the others too. */
export const projectsOf = ({ roles, projects }: Member): string[] => [
  ...new Set([...(roles.length > 0 ? [DEFAULT_PROJECT] : []), ...Object.keys(projects ?? {})]),
];

/** They have no role outside these projects. */
export const isWithin = (member: Member, projects: Sight): boolean =>
  projects === 'everything' || (!isPlainAdmin(member) && projectsOf(member).every((each) => sees(projects, each)));

/** An issuer can leave its actor without any role, and so in no project. */
const isInSight = (member: Member | undefined, sight: Sight): boolean =>
  member !== undefined &&
  (sight === 'everything' || isPlainAdmin(member) || projectsOf(member).some((project) => sees(sight, project)));

/** A member of a project in sight, without a word of their other projects or of a manager who is only there. */
export function seenFrom({ actors }: Installation, sight: Sight, actor: Actor): Actor | undefined {
  if (!isInSight(actor, sight)) return undefined;
  const bounds = Object.entries(actor.set_for ?? {}).map(
    ([field, projects]) => [field, projects.filter((project) => sees(sight, project))] as const,
  );
  const seen = actor.set_for ? { ...actor, set_for: Object.fromEntries(bounds) } : actor;
  if (projectsOf(actor).every((project) => sees(sight, project))) return seen;
  const shared = Object.entries(actor.projects ?? {}).filter(([project]) => sees(sight, project));
  return {
    ...seen,
    roles: sees(sight, DEFAULT_PROJECT) ? actor.roles : actor.roles.filter((role) => role === 'admin'),
    projects: shared.length > 0 ? Object.fromEntries(shared) : undefined,
    manager: isInSight(actors.get(actor.manager ?? ''), sight) ? actor.manager : undefined,
  };
}

export const actorsIn = (installation: Installation, sight: Sight): Actor[] =>
  [...installation.actors.values()].flatMap((actor) => seenFrom(installation, sight, actor) ?? []);
