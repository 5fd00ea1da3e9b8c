import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { EventData } from '@countersign/contracts/event';
import type { Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { Problem } from '@countersign/contracts/problem';
import type { Project } from '@countersign/contracts/project';
import type { Credential } from '@countersign/contracts/token';
import { asKnown, grant, knownActor, requireAdminOf, setFor } from '../access/administration';
import { requireAnAdminLeft } from '../access/last-admin';
import { type Decision, invalid, notFound } from '../decision';
import { actorOf } from '../pull-requests/people';
import { managersOf } from '../standing';
import { refuseIssuersName, refuseToOverruleIssuer } from './identify';
import { issueToken, type WithToken } from './tokens';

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
  { credential, expires_in, roles, projects, ...actor }: Parsed<'create_actor'> & { credential: Credential },
): WithToken {
  const granted = grant(decision, { roles, projects });
  refuseIssuersName(decision, actor.name);
  if (decision.installation.actors.has(actor.name))
    throw new Problem('E_ALREADY_EXISTS', `There is an actor ${actor.name} already.`);
  saveActor(decision, { ...actor, ...granted, set_for: setFor(decision, { ...actor, ...granted }) });
  return issueToken(decision, { name: actor.name, credential, expires_in });
}

/** A team, a manager and forge users count in all of an actor's projects, so it takes an admin of all to change them. */
export function updateActor(decision: Decision, { roles, projects, ...change }: Parsed<'update_actor'>): Actor {
  const before = knownActor(decision, change.name);
  refuseToOverruleIssuer(before, { roles, projects });
  const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
  if (Object.keys(given).length > 1 || hasRole(before, 'admin')) requireAdminOf(decision, before);
  const { name, team, manager, forge_users } = { ...before, ...(given as typeof change) };
  const granted = grant(decision, { roles, projects }, before);
  const set_for = setFor(decision, { ...change, ...granted }, before);
  saveActor(decision, {
    name,
    ...granted,
    team: team ?? undefined,
    manager: manager ?? undefined,
    forge_users,
    set_for,
  });
  requireAnAdminLeft(decision);
  return answerOf(decision, name);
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
