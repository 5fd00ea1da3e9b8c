import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { newToken } from '@countersign/contracts/token';
import { natsAccounts, natsUrls } from './nats-users';
import { newPassword } from './private-file';

export const DATABASE_ROLES = { tasks: 'countersign_tasks', grafana: 'countersign_grafana' } as const;

export function readSecret(path: string): string {
  const secret = readFileSync(path, 'utf8').trim();
  if (!secret) throw new Error(`${path} is empty. It should hold a secret.`);
  return secret;
}

/** Any user may read the file, since each image has its own. What guards it is that one container mounts the folder. */
function writeSecret(path: string, secret: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, secret, { mode: 0o644, flush: true });
  renameSync(`${path}.new`, path);
  return secret;
}

/** A NATS server's users, from a folder with a file `nats-USER` for each password. The files also name the pools. */
export function natsConfig(folder: string): string {
  const pools = readdirSync(folder).flatMap((name) => /^nats-verifier-([\w-]+)$/.exec(name)?.[1] ?? []);
  const users = natsAccounts(pools, (user) => readSecret(join(folder, `nats-${user}`)));
  return `${JSON.stringify({ authorization: { users } }, null, 2)}\n`;
}

export interface ComposeSecrets {
  /** `host:port`, as the services reach it. */
  postgres: string;
  nats: string;
  pools: string[];
}

/** Gives each container a subfolder with the secrets that it needs and no other. Those that exist are kept. */
export function writeComposeSecrets(folder: string, { postgres, nats, pools }: ComposeSecrets): void {
  const write = (path: string, secret: string): string => writeSecret(join(folder, path), secret);
  const keep = (path: string, generate = newPassword): string =>
    existsSync(join(folder, path)) ? readSecret(join(folder, path)) : write(path, generate());
  const databaseUrl = (role: string, password: string): string =>
    `postgres://${role}:${password}@${postgres}/countersign`;

  write('migrate/database-url', databaseUrl('countersign', keep('postgres/password')));
  write('tasks/database-url', databaseUrl(DATABASE_ROLES.tasks, keep('migrate/tasks-password')));
  write('grafana/database-password', keep('migrate/grafana-password'));
  keep('grafana/admin-password');
  keep('tasks/admin-token', newToken);

  const accounts = natsAccounts(pools, (user) => keep(`nats/nats-${user}`));
  write('nats/users.json', natsConfig(join(folder, 'nats')));
  for (const [user, url] of Object.entries(natsUrls(accounts, nats))) {
    if (url && user !== 'orchestrator') write(`${user}/nats-url`, url);
  }
}
