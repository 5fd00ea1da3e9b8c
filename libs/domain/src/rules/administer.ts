import { type Actor, hasRole } from '@countersign/contracts/actor';
import type { EventData } from '@countersign/contracts/event';
import type { Parsed } from '@countersign/contracts/operations';
import type { Policy } from '@countersign/contracts/policy';
import { Problem } from '@countersign/contracts/problem';
import type { Credential } from '@countersign/contracts/token';
import { type Decision, invalid, notFound } from '../decision';
import { actorOf } from '../pull-requests/people';
import { managersOf } from '../standing';

type WithToken = Actor & { token_id: string };

/** A manager may be named before they are created. Until then, notices pass over them. */
function saveActor(decision: Decision, actor: EventData<'actor.saved'>): void {
  for (const [index, user] of (actor.forge_users ?? []).entries()) {
    const other = actorOf(decision.registry, user)?.name ?? actor.name;
    if (other !== actor.name) invalid(`/forge_users/${index}`, `${user} is ${other} already`);
  }
  decision.emit('actor.saved', undefined, actor);
  if (managersOf(decision.registry, actor.name).includes(actor.name))
    invalid('/manager', `${actor.name} would manage themselves`);
}

function requireAnAdminLeft({ registry }: Decision): void {
  if ([...registry.actors.values()].some((actor) => hasRole(actor, 'admin') && actor.token_ids.length > 0)) return;
  throw new Problem('E_INVALID_STATE', 'That would leave no admin with a token. Issue another first.');
}

export function createActor(
  decision: Decision,
  { credential, ...actor }: Parsed<'create_actor'> & { credential: Credential },
): WithToken {
  if (decision.registry.actors.has(actor.name))
    throw new Problem('E_ALREADY_EXISTS', `There is an actor ${actor.name} already.`);
  saveActor(decision, actor);
  return issueToken(decision, { name: actor.name, credential });
}

export function updateActor(decision: Decision, change: Parsed<'update_actor'>): Actor {
  const { name, roles, team, manager, forge_users } = { ...decision.actor(change.name), ...change };
  saveActor(decision, { name, roles, team: team ?? undefined, manager: manager ?? undefined, forge_users });
  requireAnAdminLeft(decision);
  return decision.actor(name);
}

export function issueToken(
  decision: Decision,
  { name, credential }: { name: string; credential: Credential },
): WithToken {
  decision.emit('token.issued', undefined, { actor: decision.actor(name).name, ...credential });
  return { ...decision.actor(name), token_id: credential.token_id };
}

export function revokeToken(decision: Decision, { token_id }: Parsed<'revoke_token'>): Actor {
  const { caller, registry } = decision;
  const { actor } = registry.tokens.get(token_id) ?? notFound(`There is no live token ${token_id}.`);
  if (actor !== caller.name && !hasRole(caller, 'admin'))
    throw new Problem('E_FORBIDDEN', 'Only an admin revokes another’s token.');
  decision.emit('token.revoked', undefined, { token_id });
  requireAnAdminLeft(decision);
  return decision.actor(actor);
}

export function setPolicy(decision: Decision, change: Parsed<'set_policy'>): Policy {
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
