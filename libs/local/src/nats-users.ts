import { natsPermissions, type NatsRole } from '@countersign/contracts/subjects';

const ROLES = ['tasks', 'reconciler', 'escalation', 'orchestrator'] as const;

export type NatsUser = (typeof ROLES)[number] | `verifier-${string}`;

/** Something for each user. The verifiers of pool P are the user `verifier-P`. */
export type ByNatsUser<T> = Record<(typeof ROLES)[number] | 'verifier-default', T> & Partial<Record<NatsUser, T>>;

export interface NatsAccount {
  user: NatsUser;
  password: string;
  permissions: ReturnType<typeof natsPermissions>;
}

/** The `authorization.users` of a NATS server's configuration. */
export function natsAccounts(pools: string[], passwordOf: (user: NatsUser) => string): NatsAccount[] {
  const roles: [NatsUser, NatsRole][] = [
    ...ROLES.map((role): [NatsUser, NatsRole] => [role, { role }]),
    ...pools.map((pool): [NatsUser, NatsRole] => [`verifier-${pool}`, { role: 'verifier', pool }]),
  ];
  return roles.map(([user, role]) => ({ user, password: passwordOf(user), permissions: natsPermissions(user, role) }));
}

export const natsUrls = (accounts: NatsAccount[], address: string): ByNatsUser<string> =>
  Object.fromEntries(
    accounts.map(({ user, password }) => [user, `nats://${user}:${password}@${address}`]),
  ) as ByNatsUser<string>;
