import { join } from 'node:path';
import { programs } from '@countersign/local/programs';
import { shellQuote } from '@countersign/local/run';
import type { CleanContext } from '../clean-context';
import type { Declared } from './declared';
import { copyFreshData } from './fresh-data';
import { findInstalled, type Installed } from './installed';
import { type Launch, OWN } from './server';

const SCHEME = /^(postgres|postgresql|postgis|pgsql)$/;
const named = (what: string): RegExp => new RegExp(`(^|_)(PG|POSTGRES|POSTGRESQL|DB|DATABASE)_?(${what})$`);
const [USER, PASSWORD, DATABASE] = [named('USER|USERNAME'), named('PASSWORD'), named('DB|DATABASE|NAME|DBNAME')];

/** Each database takes 8 MB, which are copied at every start. */
const MOST_NAMES = 10;
/** Postgres reads these itself, and refuses a locale that the machine lacks. */
const PLAIN = { LC_ALL: 'C', TZ: 'UTC' };
/** The data is thrown away, so nothing need survive a crash. */
const SETTINGS = '--listen_addresses=* --unix_socket_directories= --fsync=off --full_page_writes=off --jit=off';

const namesAmong = (names: string[]): string[] =>
  [...new Set(names)].filter((name) => /^\P{Cc}{1,63}$/u.test(name) && name !== 'postgres').slice(0, MOST_NAMES);

/** What Postgres is to hold and where it is to listen, and the variables that say so. */
export function planPostgres(declared: Declared): { port: number; sql: string; offers: Record<string, string> } {
  const port = declared.port(5432, /^(PG|POSTGRES_)PORT$/, SCHEME);
  const addresses = declared.addresses(SCHEME);
  const main = declared.addressIn(/^DATABASE_URL$/, SCHEME);
  const user = main?.user || declared.values(USER)[0] || 'postgres';
  const password = main?.password || declared.values(PASSWORD)[0] || 'postgres';
  const database = main?.database || declared.values(DATABASE)[0] || (user === 'postgres' ? 'test' : user);
  const roles = namesAmong([user, ...declared.values(USER), ...addresses.map((each) => each.user)]);
  // A client that names no database gets the one that is named as its user, and CI's images make that one.
  const databases = namesAmong([
    ...[database, ...declared.values(DATABASE), ...declared.values(/^POSTGRES_USER$/)],
    ...addresses.map((each) => each.database || each.user),
  ]);
  const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
  const sql = [
    ...roles.map((name) => `CREATE ROLE ${quoted(name)} SUPERUSER LOGIN\n`),
    ...databases.map((name) => `CREATE DATABASE ${quoted(name)}\n`),
  ].join('');
  const [who, secret, which] = [user, password, database].map(encodeURIComponent);
  const DATABASE_URL = main?.url ?? `postgresql://${who}:${secret}@localhost:${port}/${which}`;
  const parts = { PGHOST: 'localhost', PGPORT: `${port}`, PGUSER: user, PGPASSWORD: password, PGDATABASE: database };
  return { port, sql, offers: { DATABASE_URL, ...parts, PGSSLMODE: 'disable' } };
}

/** A Postgres that takes any password. */
export function postgres(context: CleanContext, declared: Declared, signal: AbortSignal): Launch {
  const installed = findInstalled(context, 'postgres', programs.postgres);
  const { port, sql, offers } = planPostgres(declared);
  const program = join(installed.folder, 'postgres');
  const making = { command: initdb(installed), input: sql, env: PLAIN, mounts: installed.mounts };
  return {
    ...{ name: 'postgres', offers, env: PLAIN, path: installed.path, mounts: installed.mounts },
    command: `${shellQuote(program)} -D ${OWN}/data --port=${port} ${SETTINGS.split(' ').map(shellQuote).join(' ')}`,
    ready: `[[ $(<${OWN}/data/postmaster.pid) = *$'\\n'ready* ]]`,
    prepare: (folder) => copyFreshData(context, { ...making, service: 'postgres', program, signal }, folder),
  };
}

function initdb({ folder }: Installed): string {
  const bin = shellQuote(folder);
  // CI's images sort text as English does.
  const locale = `"$(locale -a | grep -ix 'en_US\\.utf-\\?8' || echo C.UTF-8)"`;
  return `${bin}/initdb -D data -U postgres -A trust -E UTF8 --locale=${locale} --no-sync --wal-segsize=1 >/dev/null && ${bin}/postgres --single -F -D data postgres >/dev/null`;
}
