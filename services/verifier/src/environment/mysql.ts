import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mariadbServer, mysqlServer } from '@countersign/local/programs';
import { shellLine } from '@countersign/repo/shell/quote';
import type { CleanContext } from '../clean-context';
import type { Declared } from './declared';
import { copyFreshData } from './fresh-data';
import { findInstalled } from './installed';
import { type Launch, OWN } from './server';

const SCHEME = /^(mysql|mariadb)$/;
const named = (what: string): RegExp => new RegExp(`(^|_)(MYSQL|MARIADB|DB|DATABASE)_?(${what})$`);
const [USER, PASSWORD, DATABASE] = [named('USER|USERNAME'), named('PASSWORD|PASS'), named('DB|DATABASE|NAME')];

/** The data is copied at every start and then thrown away. Each server passes over the `loose` options of the other. */
const SMALL = ['--loose-innodb-redo-log-capacity=8M', '--loose-innodb-log-file-size=8M'];
const SETTINGS = ['--skip-log-bin', '--skip-name-resolve', '--innodb-flush-log-at-trx-commit=0', '--loose-mysqlx=0'];

interface Plan {
  port: number;
  /** The password of each user. */
  accounts: Map<string, string>;
  sql: string;
  offers: Record<string, string>;
}

const isName = (name: string): boolean => /^\P{Cc}{1,32}$/u.test(name);
const literal = (text: string): string => `'${text.replace(/['\\]/g, '$&$&').replace(/\p{Cc}/gu, '')}'`;

/** What MySQL is to hold and where it is to listen, and the variables that say so. */
export function planMysql(declared: Declared): Plan {
  const port = declared.port(3306, /^(MYSQL|MARIADB)_PORT$/, SCHEME);
  const addresses = declared.addresses(SCHEME);
  const [rootPassword = ''] = declared.values(named('ROOT_PASSWORD'));
  const [given = 'root'] = declared.values(USER);
  const [password = given === 'root' ? rootPassword : ''] = declared.values(PASSWORD);
  // A user has one password, and of several the last here counts.
  const accounts = new Map(
    [{ user: 'root', password: rootPassword }, { user: given, password }, ...addresses.toReversed()]
      .filter(({ user }) => isName(user))
      .map((each) => [each.user, each.password]),
  );
  const declaredNames = [...declared.values(DATABASE), ...addresses.map(({ database }) => database)];
  const [database = 'test', ...others] = new Set(declaredNames.filter((name) => /^\P{Cc}{1,64}$/u.test(name)));
  const sql = [
    // These would be matched before the root that may come from any host.
    "DROP USER IF EXISTS root@localhost, root@'127.0.0.1', root@'::1'",
    ...[...accounts].flatMap(([user, secret]) => [
      `CREATE USER ${literal(user)} IDENTIFIED BY ${literal(secret)}`,
      `GRANT ALL ON *.* TO ${literal(user)} WITH GRANT OPTION`,
    ]),
    ...[database, ...others].map((name) => `CREATE DATABASE IF NOT EXISTS \`${name.replaceAll('`', '``')}\``),
  ].map((line) => `${line};\n`);
  const offers = {
    ...{ MYSQL_HOST: '127.0.0.1', MYSQL_PORT: `${port}`, MYSQL_DATABASE: database },
    ...{ MYSQL_USER: given, MYSQL_PASSWORD: accounts.get(given) ?? '' },
  };
  return { port, accounts, sql: sql.join(''), offers };
}

/** A MariaDB, or else a MySQL. Debian's MariaDB is also called mysqld, so it is looked for first. */
export function mysql(context: CleanContext, declared: Declared, signal: AbortSignal): Launch {
  const { folder, command, path, mounts } = findInstalled(context, 'mysql', mariadbServer, mysqlServer);
  const { port, accounts, sql, offers } = planMysql(declared);
  const [program, isMaria] = [join(folder, command), command === 'mariadbd'];
  const maker = isMaria
    ? ['mariadb-install-db', '--no-defaults', '--skip-test-db']
    : [program, '--no-defaults', '--initialize-insecure'];
  const making = { command: `${shellLine([...maker, ...SMALL])} --datadir="$PWD/data" >&2`, mounts, signal };
  const places = [`--datadir=${OWN}/data`, `--socket=${OWN}/socket`, `--init-file=${OWN}/init.sql`, `--port=${port}`];
  // MySQL takes a password without TLS only once it has seen it over TLS, as it does in CI's check of its health.
  const logIns = [...accounts].map(([user, password]) =>
    shellLine([
      'mysqladmin',
      '--no-defaults',
      '-h127.0.0.1',
      `-P${port}`,
      `-u${user}`,
      `--password=${password}`,
      'status',
    ]),
  );
  return {
    ...{ name: 'mysql', offers, path, mounts },
    command: shellLine([program, '--no-defaults', ...places, ...SMALL, ...SETTINGS]),
    // A server greets only when it has run its file of statements.
    ready: isMaria ? `read -rn1 </dev/tcp/127.0.0.1/${port}` : logIns.join(' && '),
    async prepare(own) {
      await copyFreshData(context, { ...making, service: 'mysql', program }, own);
      await writeFile(join(own, 'init.sql'), sql, { mode: 0o644 });
    },
  };
}
