import { type Caller, hasRole } from '@countersign/contracts/actor';
import type { Operation, Operations } from '@countersign/contracts/operation';
import { operations } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Registry } from '@countersign/domain/registry';

export const operationNamed = (name: string): Operation | undefined =>
  Object.hasOwn(operations, name) ? (operations as Operations)[name] : undefined;

export const unauthenticated = (): Problem =>
  new Problem('E_UNAUTHENTICATED', 'The token is missing, unknown or revoked.');

export function callerWithToken({ tokens, actors }: Registry, token_id: string): Caller | undefined {
  const actor = actors.get(tokens.get(token_id)?.actor ?? '');
  return actor && { name: actor.name, roles: actor.roles, token_id };
}

/** The pool of a caller with the role `service:verifier`. */
export const poolOf = ({ name }: Caller): string => name.slice('verifier:'.length);

export const mayCall = (caller: Caller, { roles }: Operation): boolean => roles.some((role) => hasRole(caller, role));

/** The caller as of this registry, provided that their token is live and their roles let them call the operation. */
export function currentCaller(registry: Registry, known: Caller, name: string): Caller {
  const caller = known.token_id === undefined ? known : callerWithToken(registry, known.token_id);
  if (!caller) throw unauthenticated();
  const operation = operationNamed(name);
  if (!operation || mayCall(caller, operation)) return caller;
  throw new Problem(
    'E_FORBIDDEN',
    `${name} takes the role ${operation.roles.join(' or ')}, which ${caller.name} lacks.`,
  );
}
