import { ACTORS, type Operation } from '@countersign/contracts/operation';
import { type OperationName, operations } from '@countersign/contracts/operations';
import type { RuleName } from '../decide';
import type { Door } from './admit';

/** The rules that no operation has the name of. A handler submits them for the caller of another operation. */
const INNER: Record<Exclude<RuleName, OperationName>, Pick<Operation, 'roles' | 'scope'>> = {
  adopt_pools: { roles: ['admin', 'service:verifier'], scope: 'installation' },
  record_review: { roles: ACTORS, scope: 'task' },
  // The tasks service submits these as its settings say.
  seat_admin: { roles: ['admin'], scope: 'actors' },
  identify_actor: { roles: ['admin'], scope: 'actors' },
};

const doors = new Map(
  Object.entries({ ...operations, ...INNER }).map(([name, { roles, scope }]) => [name, { name, roles, scope }]),
);

export const doorOf = (name: OperationName | RuleName): Door => doors.get(name) as Door;
