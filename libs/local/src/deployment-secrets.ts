import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { newToken } from '@countersign/contracts/token';
import { natsAccounts } from './nats-accounts';
import { natsLogins, natsUrls } from './nats-users';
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

export interface NatsFolders {
  /** Has a file `nats-USER` for each password. The files also name the pools, and say whether there is a forge. */
  passwords: string;
  /** JetStream's. */
  store?: string;
  /** Has `tls.crt` and `tls.key`. */
  tls?: string;
}

/** JetStream and TLS are in the file, since a server that reloads it forgets those that came from flags. */
export function natsConfig({ passwords: folder, store, tls }: NatsFolders): string {
  const files = readdirSync(folder);
  const pools = files.flatMap((name) => /^nats-verifier-([\w-]+)$/.exec(name)?.[1] ?? []);
  const users = natsLogins(pools, (user) => readSecret(join(folder, `nats-${user}`)), {
    forge: files.includes('nats-forge'),
  });
  const config = {
    jetstream: store && { store_dir: resolve(store) },
    tls: tls && { cert_file: resolve(tls, 'tls.crt'), key_file: resolve(tls, 'tls.key') },
    accounts: natsAccounts(users),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

export interface ComposeSecrets {
  /** `host:port`, as the services reach it. */
  postgres: string;
  nats: string;
  /** JetStream's folder, in NATS's container. */
  natsStore: string;
  pools: string[];
  /** The forge service has a subfolder too. In a container with a read-only root, that takes a volume. */
  forge?: boolean;
}

/** Gives each container a subfolder with the secrets that it needs and no other. Those that exist are kept. */
export function writeComposeSecrets(folder: string, options: ComposeSecrets): void {
  const { postgres, nats, natsStore, pools, forge = false } = options;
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

  const logins = natsLogins(pools, (user) => keep(`nats/nats-${user}`), { forge });
  write('nats/nats.json', natsConfig({ passwords: join(folder, 'nats'), store: natsStore }));
  for (const [user, url] of Object.entries(natsUrls(logins, nats))) {
    if (url && user !== 'orchestrator') write(`${user}/nats-url`, url);
  }
}
