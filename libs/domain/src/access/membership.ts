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

/** The members of the projects in sight, without a word of their other projects. */
export function actorsIn({ actors }: Installation, sight: Sight): Actor[] {
  if (sight === 'everything') return [...actors.values()];
  return [...actors.values()].flatMap((actor) => {
    const roles = sees(sight, DEFAULT_PROJECT) ? actor.roles : actor.roles.filter((role) => role === 'admin');
    const shared = Object.entries(actor.projects ?? {}).filter(([project]) => sees(sight, project));
    if (roles.length + shared.length === 0) return [];
    return { ...actor, roles, projects: shared.length > 0 ? Object.fromEntries(shared) : undefined };
  });
}
