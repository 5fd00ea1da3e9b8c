import type { Actor } from '@countersign/contracts/actor';
import type { Policy } from '@countersign/contracts/policy';
import type { Repository } from '@countersign/contracts/repository';
import type { Fence } from '@countersign/contracts/run';
import { fenceOf } from '@countersign/repo/fence';
import { isPlainAdmin, rolesIn } from './access/membership';
import type { Branches } from './branches';
import { FIRST_POLICY, type Installation } from './installation';

/** An actor without the manager and forge users that were set for other projects only. */
interface ActorInProject extends Actor {
  /** Such forge users approve nothing here, but what they pushed is still the actor's own work. */
  unconfirmed_forge_users?: string[];
}

/** What one project has of the installation. The rules for tasks know nothing else, so they cannot reach another project. */
export interface Registry {
  /** Its members, each with the roles that they have here. */
  actors: Map<string, ActorInProject>;
  /** Those of them who are admins of the whole installation. */
  plainAdmins: string[];
  repositories: Map<string, Repository>;
  /** The names of the pools that it may use. */
  pools: string[];
  /** Keyed by repository, so a look-up for one of the project's finds no other's. */
  branches: Branches;
  policy: Policy;
  /** Absent while there is no other project. */
  fence?: Fence;
}

/** An installation is replaced and never changed, so what is derived from it stays true. */
const derived = new WeakMap<Installation, Map<string, Registry>>();

export function registryOf(installation: Installation, project: string): Registry {
  const known = derived.get(installation)?.get(project);
  if (known) return known;
  const registry = derive(installation, project);
  derived.set(installation, (derived.get(installation) ?? new Map<string, Registry>()).set(project, registry));
  return registry;
}

function inProject({ projects, set_for, ...actor }: Actor, project: string): ActorInProject {
  const isForOthers = (field: 'manager' | 'forge_users'): boolean => set_for?.[field]?.includes(project) === false;
  return {
    ...actor,
    roles: rolesIn({ projects, ...actor }, project),
    ...(isForOthers('manager') && { manager: undefined }),
    ...(isForOthers('forge_users') && { forge_users: undefined, unconfirmed_forge_users: actor.forge_users }),
  };
}

function derive({ projects, actors, repositories, pools, branches }: Installation, project: string): Registry {
  const members = [...actors.values()]
    .map((actor) => inProject(actor, project))
    .filter(({ roles }) => roles.length > 0);
  return {
    actors: new Map(members.map((actor) => [actor.name, actor])),
    plainAdmins: [...actors.values()].flatMap((actor) => (isPlainAdmin(actor) ? actor.name : [])),
    repositories: new Map([...repositories].filter(([, repository]) => repository.project === project)),
    pools: [...pools.values()].flatMap((pool) => (pool.projects.includes(project) ? pool.name : [])),
    branches,
    policy: projects.get(project)?.policy ?? FIRST_POLICY,
    fence: projects.size > 1 ? fenceAround({ projects, repositories }, project) : undefined,
  };
}

function fenceAround({ projects, repositories }: Pick<Installation, 'projects' | 'repositories'>, own: string): Fence {
  const given = [
    ...repositories.values(),
    ...[...projects].flatMap(([project, { sources = [] }]) => sources.map((url) => ({ project, url }))),
  ];
  const urls = (isOwn: boolean): string[] =>
    given.flatMap(({ project, url }) => ((project === own) === isOwn ? url : []));
  return fenceOf(urls(true), urls(false));
}
