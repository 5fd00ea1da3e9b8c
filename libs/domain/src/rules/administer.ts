import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { EventData } from '@countersign/contracts/event';
import type { Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { Problem } from '@countersign/contracts/problem';
import type { Project } from '@countersign/contracts/project';
import type { Credential } from '@countersign/contracts/token';
import { type Decision, invalid, notFound } from '../decision';
import { actorOf } from '../pull-requests/people';
import { managersOf } from '../standing';

type WithToken = Actor & { token_id: string };

/** A manager may be named before they are created. Until then, notices pass over them. */
function saveActor(decision: Decision, actor: EventData<'actor.saved'>): void {
  const { projects, actors } = decision.installation;
  const named = Object.keys(actor.projects ?? {});
  if (actor.roles.length + named.length === 0) invalid('/roles', 'needs a role, unless `projects` gives one');
  for (const project of named) if (!projects.has(project)) invalid(`/projects/${project}`, 'there is no such project');
  for (const [index, user] of (actor.forge_users ?? []).entries()) {
    const other = actorOf({ actors }, user)?.name ?? actor.name;
    if (other !== actor.name) invalid(`/forge_users/${index}`, `${user} is ${other} already`);
  }
  decision.emit('actor.saved', undefined, actor);
  if (managersOf(decision.installation, actor.name).includes(actor.name))
    invalid('/manager', `${actor.name} would manage themselves`);
}

function requireAnAdminLeft({ installation }: Decision): void {
  if ([...installation.actors.values()].some((actor) => hasRole(actor, 'admin') && actor.token_ids.length > 0)) return;
  throw new Problem('E_INVALID_STATE', 'That would leave no admin with a token. Issue another first.');
}

const actorNamed = ({ installation }: Decision, name: string): Actor =>
  installation.actors.get(name) ?? notFound(`There is no actor ${name}.`);

function requireAdmin({ caller }: Decision): void {
  if (hasRole(caller, 'admin')) return;
  throw new Problem('E_FORBIDDEN', `${caller.name} is no admin of the whole installation.`);
}

export function createProject(decision: Decision, project: Project): Project {
  if (decision.installation.projects.has(project.name))
    throw new Problem('E_ALREADY_EXISTS', `There is a project ${project.name} already.`);
  decision.emit('project.created', undefined, project);
  return project;
}

export function createActor(
  decision: Decision,
  { credential, roles = [], ...actor }: Parsed<'create_actor'> & { credential: Credential },
): WithToken {
  requireAdmin(decision);
  if (decision.installation.actors.has(actor.name))
    throw new Problem('E_ALREADY_EXISTS', `There is an actor ${actor.name} already.`);
  saveActor(decision, { ...actor, roles });
  return issueToken(decision, { name: actor.name, credential });
}

export function updateActor(decision: Decision, change: Parsed<'update_actor'>): Actor {
  requireAdmin(decision);
  const { name, roles, projects, team, manager, forge_users } = { ...actorNamed(decision, change.name), ...change };
  saveActor(decision, { name, roles, projects, team: team ?? undefined, manager: manager ?? undefined, forge_users });
  requireAnAdminLeft(decision);
  return actorNamed(decision, name);
}

export function issueToken(
  decision: Decision,
  { name, credential }: { name: string; credential: Credential },
): WithToken {
  requireAdmin(decision);
  decision.emit('token.issued', undefined, { actor: actorNamed(decision, name).name, ...credential });
  return { ...actorNamed(decision, name), token_id: credential.token_id };
}

export function revokeToken(decision: Decision, { token_id }: Parsed<'revoke_token'>): Actor {
  const { caller, installation } = decision;
  const { actor } = installation.tokens.get(token_id) ?? notFound(`There is no live token ${token_id}.`);
  if (actor !== caller.name && !hasRole(caller, 'admin'))
    throw new Problem('E_FORBIDDEN', 'Only an admin revokes another’s token.');
  decision.emit('token.revoked', undefined, { token_id });
  requireAnAdminLeft(decision);
  return actorNamed(decision, actor);
}

export function setPolicy(decision: Decision, change: Partial<Policy>): Policy {
  const { policy } = decision.registry;
  decision.emit('policy.set', undefined, { ...policy, ...change, gates: { ...policy.gates, ...change.gates } });
  return decision.registry.policy;
}

export function acknowledgeRestore(
  decision: Decision,
  restore: EventData<'restore.acknowledged'>,
): EventData<'restore.acknowledged'> {
  decision.emit('restore.acknowledged', undefined, restore);
  return restore;
}
