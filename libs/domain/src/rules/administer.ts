import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { EventData } from '@countersign/contracts/event';
import type { Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { Problem } from '@countersign/contracts/problem';
import type { Project } from '@countersign/contracts/project';
import type { Credential } from '@countersign/contracts/token';
import { asKnown, goodFor, grant, knownActor, requireAdminOf } from '../access/administration';
import { type Decision, invalid, notFound } from '../decision';
import { actorOf } from '../pull-requests/people';
import { managersOf } from '../standing';

type WithToken = Actor & { token_id: string };

/** A manager may be named before they are created. Until then, notices pass over them. */
function saveActor(decision: Decision, actor: EventData<'actor.saved'>): void {
  if (actor.roles.length === 0 && !actor.projects) invalid('/roles', 'needs a role, unless `projects` gives one');
  for (const [index, user] of (actor.forge_users ?? []).entries()) {
    const other = actorOf(decision.installation, user);
    if (other && other.name !== actor.name)
      invalid(`/forge_users/${index}`, `${user} is ${asKnown(decision, other)?.name ?? 'another actor'} already`);
  }
  decision.emit('actor.saved', undefined, actor);
  if (managersOf(decision.installation, actor.name).includes(actor.name))
    invalid('/manager', `${actor.name} would manage themselves`);
}

function requireAnAdminLeft({ installation }: Decision): void {
  if ([...installation.actors.values()].some((actor) => hasRole(actor, 'admin') && actor.token_ids.length > 0)) return;
  throw new Problem('E_INVALID_STATE', 'That would leave no admin with a token. Issue another first.');
}

/** The actor as the caller may know them now. Of one who has just left the caller's projects, only the name remains. */
const answerOf = (decision: Decision, name: string): Actor =>
  asKnown(decision, decision.installation.actors.get(name)) ?? { name, roles: [], token_ids: [] };

export function createProject(decision: Decision, project: Project): Project {
  if (decision.installation.projects.has(project.name))
    throw new Problem('E_ALREADY_EXISTS', `There is a project ${project.name} already.`);
  decision.emit('project.created', undefined, project);
  return project;
}

export function updateProject(decision: Decision, project: Parsed<'update_project'>): Project {
  if (!decision.installation.projects.has(project.name)) notFound(`There is no project ${project.name}.`);
  decision.emit('project.changed', undefined, project);
  return project;
}

export function createActor(
  decision: Decision,
  { credential, roles, projects, ...actor }: Parsed<'create_actor'> & { credential: Credential },
): WithToken {
  const granted = grant(decision, { roles, projects });
  if (decision.installation.actors.has(actor.name))
    throw new Problem('E_ALREADY_EXISTS', `There is an actor ${actor.name} already.`);
  saveActor(decision, { ...actor, ...granted });
  return issueToken(decision, { name: actor.name, credential });
}

/** A team, a manager and forge users count in all of an actor's projects, so it takes an admin of all to change them. */
export function updateActor(decision: Decision, { roles, projects, ...change }: Parsed<'update_actor'>): Actor {
  const before = knownActor(decision, change.name);
  const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
  if (Object.keys(given).length > 1 || hasRole(before, 'admin')) requireAdminOf(decision, before);
  const { name, team, manager, forge_users } = { ...before, ...(given as typeof change) };
  const granted = grant(decision, { roles, projects }, before);
  saveActor(decision, { name, ...granted, team: team ?? undefined, manager: manager ?? undefined, forge_users });
  requireAnAdminLeft(decision);
  return answerOf(decision, name);
}

export function issueToken(
  decision: Decision,
  { name, credential }: { name: string; credential: Credential },
): WithToken {
  const actor = knownActor(decision, name);
  requireAdminOf(decision, actor);
  decision.emit('token.issued', undefined, { actor: name, ...credential, good_for: goodFor(decision, actor) });
  return { ...answerOf(decision, name), token_id: credential.token_id };
}

export function revokeToken(decision: Decision, { token_id }: Parsed<'revoke_token'>): Actor {
  const { caller, installation } = decision;
  const holder = installation.actors.get(installation.tokens.get(token_id)?.actor ?? '');
  if (!holder || !asKnown(decision, holder)) return notFound(`There is no live token ${token_id}.`);
  if (holder.name !== caller.name) requireAdminOf(decision, holder);
  // A caller who revokes the token in use is nobody afterwards, so the answer is made first.
  const answer = answerOf(decision, holder.name);
  decision.emit('token.revoked', undefined, { token_id });
  requireAnAdminLeft(decision);
  return { ...answer, token_ids: holder.token_ids.filter((id) => id !== token_id) };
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
