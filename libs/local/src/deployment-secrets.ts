import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { newToken } from '@countersign/contracts/token';
import { natsAccounts } from './nats-accounts';
import { natsLogins, natsUrls, OPTIONAL_USERS } from './nats-users';
import { parseOrchestrators } from './orchestrators';
import { newPassword } from './private-file';

export const DATABASE_ROLES = { tasks: 'countersign_tasks', grafana: 'countersign_grafana' } as const;

export function readSecret(path: string): string {
  if (!existsSync(path)) throw new Error(`${path} is missing. It should hold a secret.`);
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
  /** Has a file `nats-USER` for each password. The files also name the pools, and the optional users that exist. */
  passwords: string;
  /** As `parseOrchestrators` reads them. */
  orchestrators?: string;
  /** JetStream's. */
  store?: string;
  /** Has `tls.crt` and `tls.key`. */
  tls?: string;
}

/** The folder may hold other secrets too, such as the database's. */
const MEANT_FOR_NATS = /^(nats|verifiers?|orchestrators?)[-_]/i;

function refuseStray(path: string, name: string): never {
  const orchestrator = /^nats-orchestrator-(.+)/.exec(name)?.[1];
  const advice = orchestrator
    ? `Say which projects it hears, with --orchestrators ${orchestrator}=PROJECT`
    : 'The files are nats-tasks, nats-reconciler, nats-escalation, nats-forge, nats-orchestrator, nats-orchestrator-NAME and nats-verifier-POOL. Rename it';
  throw new Error(`${path} is the password of no NATS user. ${advice}, or remove it.`);
}

/** JetStream and TLS are in the file, since a server that reloads it forgets those that came from flags. */
export function natsConfig({ passwords: folder, orchestrators, store, tls }: NatsFolders): string {
  const files = readdirSync(folder);
  const pools = files.flatMap((name) => /^nats-verifier-([A-Za-z0-9][\w-]*)$/.exec(name)?.[1] ?? []);
  const without = OPTIONAL_USERS.filter((user) => !files.includes(`nats-${user}`));
  const wanted = { pools, orchestrators: parseOrchestrators(orchestrators), without };
  // A misspelt file is the likely reason for a missing one, so it is named first.
  const known = natsLogins(wanted, String).map(({ user }) => `nats-${user}`);
  const stray = files.find((name) => MEANT_FOR_NATS.test(name) && !known.includes(name));
  if (stray) refuseStray(join(folder, stray), stray);
  const users = natsLogins(wanted, (user) => readSecret(join(folder, `nats-${user}`)));
  const config = {
    jetstream: store && { store_dir: resolve(store) },
    tls: tls && { cert_file: resolve(tls, 'tls.crt'), key_file: resolve(tls, 'tls.key') },
    accounts: natsAccounts(users),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

export interface ComposeSecrets extends Pick<NatsFolders, 'orchestrators'> {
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
  const { postgres, nats, natsStore, pools, orchestrators, forge = false } = options;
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

  const logins = natsLogins(
    { pools, orchestrators: parseOrchestrators(orchestrators), without: forge ? [] : ['forge'] },
    (user) => keep(`nats/nats-${user}`),
  );
  const passwords = join(folder, 'nats');
  // An orchestrator that is no longer listed loses its password.
  for (const name of readdirSync(passwords))
    if (name.startsWith('nats-orchestrator-') && !logins.some(({ user }) => name === `nats-${user}`))
      rmSync(join(passwords, name));
  write('nats/nats.json', natsConfig({ passwords, orchestrators, store: natsStore }));
  for (const [user, url] of Object.entries(natsUrls(logins, nats))) {
    if (url && !user.startsWith('orchestrator')) write(`${user}/nats-url`, url);
  }
}
