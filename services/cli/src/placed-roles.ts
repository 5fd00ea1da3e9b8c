import type { Actor, Role } from '@countersign/contracts/actor';
import { DEFAULT_PROJECT, unlessDefault } from '@countersign/contracts/default-project';
import { call, chosenProject } from './connection';

type Placed = Partial<Pick<Actor, 'roles' | 'projects'>>;

/** The caller's only project, if plain roles would not hold there. */
async function onlyProject(): Promise<string | undefined> {
  const [only, ...others] = (await call('list_projects', {})).projects;
  return others.length === 0 ? unlessDefault(only?.name) : undefined;
}

/** Where `--roles` go: to the chosen project, else to the caller's only one, else among the plain roles. */
export async function placedRoles(given: string[] | undefined, existing?: string): Promise<Placed> {
  if (!given) return {};
  const roles = given.filter(Boolean) as Role[];
  const project = chosenProject() ?? (await onlyProject());
  if (project === undefined) return { roles };
  // The answer must hold all of the actor's projects, since those left out of an update are taken away.
  const { actors } = existing ? await call('list_actors', {}, { project: undefined }) : { actors: [] };
  const before = actors.find(({ name }) => name === existing);
  const others = Object.entries(before?.projects ?? {}).filter(([name]) => name !== project);
  return {
    roles: project === DEFAULT_PROJECT ? before?.roles.filter((role) => role === 'admin') : undefined,
    projects: { ...Object.fromEntries(others), ...(roles.length > 0 && { [project]: roles }) },
  };
}
