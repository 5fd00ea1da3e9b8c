import { z } from 'zod';
import { Actor, NewActor } from '../actor';
import { ACTORS, type Operations, READERS } from '../operation';
import { Policy } from '../policy';
import { inProject, onlyProject, Pool, Project } from '../project';
import { Floor, Forgotten, NewRepository, Repository } from '../repository';
import { Name } from '../scalars';
import { ActorWithToken, expires_in } from './tokens';

const admin = { kind: 'command', scope: 'actors', roles: ['admin'] } as const;
const read = {
  kind: 'query',
  scope: 'projects',
  roles: READERS,
  input: z.strictObject({ project: onlyProject }),
} as const;

export const registryOperations = {
  save_pool: {
    ...admin,
    summary: 'Say which projects may use a pool, and so all that it lends. Saving it again replaces the list.',
    route: 'POST /v1/pools',
    status: 201,
    scope: 'installation',
    input: Pool,
    output: Pool,
  },
  create_project: {
    ...admin,
    summary: 'Create a project, which owns tasks, repositories, policy and notices.',
    route: 'POST /v1/projects',
    status: 201,
    scope: 'installation',
    input: z.strictObject(Project.shape),
    output: Project,
  },
  update_project: {
    ...admin,
    summary: 'Replace a project’s sources. Its repositories stay.',
    route: 'PATCH /v1/projects/{name}',
    scope: 'installation',
    input: z.strictObject(Project.shape).required(),
    output: Project,
  },
  list_projects: {
    ...read,
    summary: 'List your projects.',
    route: 'GET /v1/projects',
    input: z.strictObject({}),
    output: z.object({ projects: z.array(Project) }),
  },
  create_actor: {
    ...admin,
    summary: 'Create an agent or a person, with a first token.',
    route: 'POST /v1/actors',
    status: 201,
    input: NewActor.extend({ expires_in }),
    output: ActorWithToken,
  },
  update_actor: {
    ...admin,
    summary: 'Change an actor’s roles, projects, team, manager or forge users. Null removes the team or the manager.',
    route: 'PATCH /v1/actors/{name}',
    input: z.strictObject({
      name: Name,
      roles: NewActor.shape.roles,
      projects: NewActor.shape.projects,
      team: Name.nullish(),
      manager: Name.nullish(),
      forge_users: NewActor.shape.forge_users,
    }),
    output: Actor,
  },
  list_actors: {
    ...read,
    summary: 'List the actors.',
    route: 'GET /v1/actors',
    output: z.object({ actors: z.array(Actor) }),
  },
  whoami: {
    ...read,
    summary: 'Read the actor that the token belongs to.',
    route: 'GET /v1/me',
    roles: ACTORS,
    scope: 'actors',
    input: z.strictObject({}),
    output: Actor,
  },
  register_repository: {
    ...admin,
    summary: 'Register a repository that verifiers may fetch from.',
    route: 'POST /v1/repositories',
    status: 201,
    scope: 'project',
    input: NewRepository.extend({ project: inProject }),
    output: Repository,
  },
  update_repository: {
    ...admin,
    summary:
      'Replace a repository’s URL, set-up and default steps, and those other fields that are given. Existing tasks keep their steps.',
    route: 'PUT /v1/repositories/{name}',
    scope: 'repository',
    input: NewRepository.extend({ project: inProject }),
    output: Repository,
  },
  set_floor: {
    ...admin,
    summary: 'Replace those parts of a repository’s floor that are given, or its branch. All else stays.',
    route: 'PATCH /v1/repositories/{name}/floor',
    scope: 'repository',
    input: NewRepository.pick({ name: true, branch: true }).extend(Floor.shape),
    output: Repository,
  },
  forget_in_repository: {
    ...admin,
    summary: 'Take away known failures, source paths, accepted disclosures or tests remembered as flaky.',
    route: 'POST /v1/repositories/{name}/forget',
    scope: 'repository',
    input: Forgotten.extend({ name: Name }),
    output: Repository,
  },
  list_repositories: {
    ...read,
    summary: 'List the repositories.',
    route: 'GET /v1/repositories',
    output: z.object({ repositories: z.array(Repository) }),
  },
  set_policy: {
    ...admin,
    summary: 'Change the policy. What is left out stays as it is.',
    route: 'PATCH /v1/policy',
    scope: 'project',
    input: Policy.partial().extend({ project: inProject }),
    output: Policy,
  },
  get_policy: {
    ...read,
    summary: 'Read the policy.',
    route: 'GET /v1/policy',
    scope: 'project',
    input: z.strictObject({ project: inProject }),
    output: Policy,
  },
} as const satisfies Operations;
