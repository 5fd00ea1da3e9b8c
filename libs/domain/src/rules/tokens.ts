import type { Actor, Grants } from '@countersign/contracts/actor';
import type { EventData } from '@countersign/contracts/event';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Credential } from '@countersign/contracts/token';
import { type Asking, asKnown, goodFor, knownActor, requireAdminOf } from '../access/administration';
import { requireAnAdminLeft } from '../access/last-admin';
import { isPlainAdmin, rolesIn } from '../access/membership';
import { type Decision, invalid, notFound } from '../decision';
import type { Token } from '../evolve-actors';

export type WithToken = Omit<Output<'issue_token'>, 'token'>;

export interface NewToken {
  credential: Credential;
  expires_in?: number;
  /** A command about actors finds no task, so its handler looks up the project. There is none if the task is unknown. */
  task?: { id: string; project?: string };
}

const HELD_SECONDS = 7 * 86_400;
const OVERLAP_SECONDS = 60;

/** For an actor whom the caller is known to manage, or to be. */
const actorNamed = ({ installation }: Decision, name: string): Actor => installation.actors.get(name) as Actor;

const after = ({ now }: Decision, seconds: number): string => new Date(Date.parse(now) + seconds * 1000).toISOString();

const earliest = (...times: (string | undefined)[]): string | undefined => times.filter(Boolean).sort()[0];

/** When the token in use ends, if it is this actor's. No token prolongs itself by asking for another. */
function ownEnd({ identity, installation }: Decision, name: string): string | undefined {
  if (identity.kind !== 'token' || identity.name !== name) return undefined;
  const { expires_at, replaced } = installation.tokens.get(identity.token_id) ?? {};
  return earliest(expires_at, replaced?.until);
}

function emitToken(decision: Decision, token: EventData<'token.issued'>): WithToken {
  const { actor, token_id, expires_at, task_id } = token;
  decision.emit('token.issued', undefined, token);
  return { ...actorNamed(decision, actor), token_id, expires_at, task_id };
}

function giveToken(
  decision: Decision,
  actor: Actor,
  terms: NewToken,
  { latest, ...bounds }: Pick<Token, 'grants' | 'good_for'> & { latest?: string } = {},
): WithToken {
  const { credential, task, expires_in = task && HELD_SECONDS } = terms;
  if (task && (task.project === undefined || rolesIn(actor, task.project).length === 0))
    notFound(`There is no task ${task.id} in a project of ${actor.name}.`);
  const expires_at = earliest(expires_in === undefined ? undefined : after(decision, expires_in), latest);
  return emitToken(decision, { actor: actor.name, ...credential, expires_at, task_id: task?.id, ...bounds });
}

export function issueToken(decision: Decision, { name, ...terms }: NewToken & { name: string }): WithToken {
  const actor = knownActor(decision, name);
  requireAdminOf(decision, actor);
  if (actor.disabled) throw new Problem('E_INVALID_STATE', `${name} is disabled. Enable it first.`);
  // Such a token would keep its roles for good, since only the issuer's next token takes any away.
  if (actor.identified) invalid('/name', `${name} gets its tokens through the issuer ${actor.identified.issuer}`);
  return giveToken(decision, actor, terms, { good_for: goodFor(decision, actor), latest: ownEnd(decision, name) });
}

export function exchangeToken(
  decision: Decision,
  { grants, longest, expires_in = longest, ...terms }: NewToken & { grants: Grants; longest: number },
): WithToken {
  if (expires_in > longest) invalid('/expires_in', `must be at most ${longest}, the issuer’s token_lifetime`);
  return giveToken(decision, actorNamed(decision, decision.caller.name), { ...terms, expires_in }, { grants });
}

/** A token never has two successors, and rotating it prolongs nothing. */
export function rotateToken(
  decision: Decision,
  {
    token_id,
    credential,
    overlap = OVERLAP_SECONDS,
  }: Parsed<'rotate_token'> & { token_id: string; credential: Credential },
): WithToken {
  const { tokens } = decision.installation;
  const { actor, expires_at, task_id, grants, good_for, replaced } = tokens.get(token_id) as Token;
  let until = after(decision, overlap);
  if (replaced) {
    const successor = tokens.get(replaced.by);
    if (!successor || successor.replaced)
      throw new Problem(
        'E_INVALID_STATE',
        `This token was replaced by ${replaced.by}, which has been rotated or revoked.`,
      );
    decision.emit('token.revoked', undefined, { token_id: replaced.by });
    if (replaced.until < until) until = replaced.until;
  }
  return emitToken(decision, {
    actor,
    ...credential,
    expires_at,
    task_id,
    grants,
    good_for,
    replaces: { token_id, until },
  });
}

export function requireSelfOrAdmin(asking: Asking, name: string): Actor {
  const actor = knownActor(asking, name);
  if (name !== asking.caller.name) requireAdminOf(asking, actor);
  return actor;
}

export function revokeToken(decision: Decision, { token_id }: Parsed<'revoke_token'>): Actor {
  const { actors, tokens } = decision.installation;
  const { name: actor } =
    asKnown(decision, actors.get(tokens.get(token_id)?.actor ?? '')) ?? notFound(`There is no live token ${token_id}.`);
  requireSelfOrAdmin(decision, actor);
  decision.emit('token.revoked', undefined, { token_id });
  requireAnAdminLeft(decision);
  return actorNamed(decision, actor);
}

export function disableActor(decision: Decision, { name, reason }: Parsed<'disable_actor'>): Actor {
  const actor = knownActor(decision, name);
  requireAdminOf(decision, actor);
  if (!actor.disabled) decision.emit('actor.disabled', undefined, { name, reason });
  requireAnAdminLeft(decision);
  return actorNamed(decision, name);
}

export function enableActor(decision: Decision, { name }: Parsed<'enable_actor'>): Actor {
  const actor = knownActor(decision, name);
  requireAdminOf(decision, actor);
  if (actor.disabled) decision.emit('actor.enabled', undefined, { name });
  return actorNamed(decision, name);
}

/** The settings' token is the way back in, also for an admin who was disabled or demoted. Its older tokens then stay shut out. */
export function seatAdmin(
  decision: Decision,
  { name, credential }: { name: string; credential: Credential },
): WithToken {
  const earlier: Actor = decision.installation.actors.get(name) ?? { name, roles: [], token_ids: [] };
  const { token_ids, identified, disabled, ...saved } = earlier;
  const lacksRole = !isPlainAdmin(saved);
  if (disabled || lacksRole) for (const token_id of token_ids) decision.emit('token.revoked', undefined, { token_id });
  if (lacksRole) decision.emit('actor.saved', undefined, { ...saved, roles: ['admin'] });
  if (disabled) decision.emit('actor.enabled', undefined, { name });
  return giveToken(decision, actorNamed(decision, name), { credential });
}
