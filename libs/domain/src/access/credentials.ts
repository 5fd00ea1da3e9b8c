// Whether what an actor presents still counts. Each refusal names its cause.
import { type Actor, type ActorIdentity, type Grants, hasRole, type Identity } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { DEFAULT_PROJECT } from '@countersign/contracts/project';
import { type Actors, type Token, whyOver } from '../evolve-actors';
import { type Member, rolesIn } from './membership';

const refusal = (detail: string): Problem => new Problem('E_UNAUTHENTICATED', detail);

export function unknownToken({ endedTokens }: Actors, token_id: string): Problem {
  const why = endedTokens.get(token_id) ?? 'is unknown: it is mistyped, is another installation’s, or ended long ago';
  return refusal(`The token ${why}.`);
}

/** Whether `wide` has every role that `narrow` has. */
export const covers = (wide: Member, narrow: Member): boolean =>
  hasRole(wide, 'admin') ||
  (!hasRole(narrow, 'admin') &&
    [DEFAULT_PROJECT, ...Object.keys(narrow.projects ?? {})].every((project) =>
      rolesIn(narrow, project).every((role) => hasRole({ roles: rolesIn(wide, project) }, role)),
    ));

function termsOf(installation: Actors, identity: ActorIdentity): Pick<Token, 'expires_at' | 'replaced' | 'grants'> {
  if (identity.kind === 'issuer') return identity;
  const token = installation.tokens.get(identity.token_id);
  if (!token) throw unknownToken(installation, identity.token_id);
  return token;
}

/** Every rule reads an actor's roles from the installation, so a token that was granted fewer must not get in. */
function requireGranted(actor: Actor, grants: Grants | undefined): void {
  if (!grants || covers(grants, actor)) return;
  throw refusal(`${actor.name} has since been given roles that this token lacks. Sign in again, or get a new token.`);
}

export function actorBehind(installation: Actors, identity: ActorIdentity): Actor {
  const { grants } = termsOf(installation, identity);
  const actor = installation.actors.get(identity.name);
  if (!actor) throw refusal(`There is no actor ${identity.name}.`);
  if (actor.disabled) throw refusal(`${actor.name} is disabled. Only an admin can change that.`);
  requireGranted(actor, grants);
  return actor;
}

export function requireUnexpired(installation: Actors, identity: Identity, now: string | number): void {
  if (identity.kind !== 'token' && identity.kind !== 'issuer') return;
  const why = whyOver(termsOf(installation, identity), now);
  if (why) throw refusal(`The token ${why}.`);
}

/** When the identity stops working by itself, in milliseconds. */
export function endOf(installation: Actors, identity: ActorIdentity): number {
  const { expires_at, replaced } = termsOf(installation, identity);
  return Math.min(...[expires_at, replaced?.until].map((time) => (time ? Date.parse(time) : Infinity)));
}
