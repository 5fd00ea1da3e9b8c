import { z } from 'zod';
import { Actor, NewActor } from '../actor';
import { ACTORS, type Operations, READERS } from '../operation';
import { Policy } from '../policy';
import { Floor, Forgotten, NewRepository, Repository } from '../repository';
import { Name } from '../scalars';

const admin = { kind: 'command', roles: ['admin'] } as const;
const read = { kind: 'query', roles: READERS, input: z.strictObject({}) } as const;

const ActorWithToken = Actor.extend({
  token_id: z.string(),
  token: z.string().optional().describe('Never stored, so a repeat under the same idempotency key lacks it.'),
});

export const registryOperations = {
  create_actor: {
    ...admin,
    summary: 'Create an agent or a person, with a first token.',
    route: 'POST /v1/actors',
    status: 201,
    input: NewActor,
    output: ActorWithToken,
  },
  update_actor: {
    ...admin,
    summary: 'Change an actor’s roles, team, manager or forge users. Null removes the team or the manager.',
    route: 'PATCH /v1/actors/{name}',
    input: z.strictObject({
      name: Name,
      roles: NewActor.shape.roles.optional(),
      team: Name.nullish(),
      manager: Name.nullish(),
      forge_users: NewActor.shape.forge_users,
    }),
    output: Actor,
  },
  issue_token: {
    ...admin,
    summary: 'Give an actor another token.',
    route: 'POST /v1/actors/{name}/tokens',
    status: 201,
    input: z.strictObject({ name: Name }),
    output: ActorWithToken,
  },
  revoke_token: {
    summary: 'Revoke a token on every replica at once: your own, or as an admin anyone’s.',
    kind: 'command',
    route: 'DELETE /v1/tokens/{token_id}',
    roles: ACTORS,
    input: z.strictObject({ token_id: z.string().regex(/^[0-9a-f]{16}$/, 'must be a token’s id: 16 hex digits') }),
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
    output: Actor,
  },
  register_repository: {
    ...admin,
    summary: 'Register a repository that verifiers may fetch from.',
    route: 'POST /v1/repositories',
    status: 201,
    input: NewRepository,
    output: Repository,
  },
  update_repository: {
    ...admin,
    summary:
      'Replace a repository’s URL, set-up and default steps, and those other fields that are given. Existing tasks keep their steps.',
    route: 'PUT /v1/repositories/{name}',
    input: NewRepository,
    output: Repository,
  },
  set_floor: {
    ...admin,
    summary: 'Replace those parts of a repository’s floor that are given, or its branch. All else stays.',
    route: 'PATCH /v1/repositories/{name}/floor',
    input: NewRepository.pick({ name: true, branch: true }).extend(Floor.shape),
    output: Repository,
  },
  forget_in_repository: {
    ...admin,
    summary: 'Take away known failures, source paths, accepted disclosures or tests remembered as flaky.',
    route: 'POST /v1/repositories/{name}/forget',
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
    input: Policy.partial(),
    output: Policy,
  },
  get_policy: { ...read, summary: 'Read the policy.', route: 'GET /v1/policy', output: Policy },
} as const satisfies Operations;
