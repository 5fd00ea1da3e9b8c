import { type Caller, FORGE, hasRole, type Person, type Role, sees } from '@countersign/contracts/actor';
import { holderOf } from './access/holder';
import type { Installation } from './installation';
import { type Registry, registryOf } from './registry';
import { managersOf } from './standing';

/** The most that can be in someone's inbox, over all their projects. The rules of each project then decide. */
export interface Reach {
  name: string;
  /** The projects in which they oversee every task, and those in which they may review any. */
  administers: 'all' | string[];
  reviews: 'all' | string[];
  /** They, everyone below them and, for an assigner, the forge. */
  oversees: string[];
}

/** Gives the caller as each project knows them: with its registry, and with their roles there. */
export function seatsOf(installation: Installation, caller: Caller): (project: string) => [Registry, Person] {
  const holder = holderOf(installation, caller);
  return (project) => [registryOf(installation, project), { name: caller.name, roles: holder.rolesIn(project) }];
}

export function reachOf(installation: Installation, caller: Caller): Reach {
  const { name, sight } = caller;
  const holder = holderOf(installation, caller);
  const projects = holder.projects.filter((project) => sees(sight, project));
  const holds = (role: Role, project: string): boolean => hasRole({ roles: holder.rolesIn(project) }, role);
  const where = (role: Role): 'all' | string[] => {
    const some = projects.filter((project) => holds(role, project));
    return some.length === projects.length ? 'all' : some;
  };
  const below = projects
    .filter((project) => !holds('admin', project))
    .flatMap((project) => {
      const registry = registryOf(installation, project);
      const names = [...registry.actors.keys()].filter((each) => managersOf(registry, each).includes(name));
      return holds('assigner', project) ? [...names, FORGE] : names;
    });
  return { name, administers: where('admin'), reviews: where('verifier'), oversees: [...new Set([name, ...below])] };
}
