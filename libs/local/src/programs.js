// Plain JavaScript, like the files it imports, because the set-up script runs it before anything is installed.
import { join } from 'node:path';
import { versionFolders } from './folders.js';
import { locate, provide } from './provide.js';

/** @satisfies {Record<string, import('./provide.js').Program>} */
export const programs = {
  postgres: {
    name: 'postgres',
    commands: ['postgres', 'initdb'],
    clients: ['psql', 'createdb', 'dropdb', 'createuser', 'pg_isready', 'pg_dump', 'pg_restore'],
    source: 'Debian',
    packages: ['postgresql'],
    // LLVM serves only the JIT, which is off. The rest belongs to Debian's cluster scripts.
    unneeded: /llvm|libz3|perl|locales|l10n|ssl-cert|-common$|^ucf$/,
    folders: (root) => versionFolders(join(root, 'usr/lib/postgresql'), /^\d+$/).map((folder) => join(folder, 'bin')),
  },
  nats: { name: 'nats-server', commands: ['nats-server'], source: 'Debian', packages: ['nats-server'] },
  bubblewrap: { name: 'bubblewrap', commands: ['bwrap'], source: 'Debian', packages: ['bubblewrap'] },
};

/**
 * @param {string} name
 * @returns {import('./provide.js').Program}
 */
const keyValueStore = (name) => ({
  name: `${name}-server`,
  commands: [`${name}-server`],
  clients: [`${name}-cli`],
  source: 'Debian',
  packages: [`${name}-server`],
});

/** Either serves a repository that asks for Redis. Countersign itself needs neither, so `up` fetches neither. */
export const [redisServer, valkeyServer] = [keyValueStore('redis'), keyValueStore('valkey')];

/**
 * Either serves a repository that asks for MySQL.
 * @type {[import('./provide.js').Program, import('./provide.js').Program]}
 */
export const [mariadbServer, mysqlServer] = [
  { name: 'mariadb', commands: ['mariadbd'], source: 'Debian', packages: ['mariadb-server-core'] },
  { name: 'mysql', commands: ['mysqld'], source: 'conda-forge', packages: ['mysql-server', 'mysql-client'] },
];

/**
 * The folder that holds `postgres` and `initdb`.
 * @param {number} [major] The version to prefer, since only the one that made a data folder can open it.
 */
export const findPostgres = async (major) =>
  (major && locate({ ...programs.postgres, probe: ['--version'], answer: new RegExp(`\\) ${major}\\D`) })) ||
  provide(programs.postgres);

/**
 * In a cluster of 2.9, a node that wakes from a pause can keep the others from electing a leader, round after round.
 * @type {import('./provide.js').Program}
 */
const clusteredNats = {
  ...programs.nats,
  name: 'nats-server-2.10',
  release: 'trixie',
  probe: ['--version'],
  answer: /v(2\.\d\d|[3-9])/,
};

export const findNatsServer = async ({ clustered = false } = {}) =>
  join(await provide(clustered ? clusteredNats : programs.nats), 'nats-server');

/** The bubblewrap that a verifier would use now, if any. Nothing is fetched. */
export function locateBubblewrap() {
  const folder = locate(programs.bubblewrap);
  return process.env.COUNTERSIGN_BWRAP || (folder && join(folder, 'bwrap'));
}

export const findBubblewrap = async () => join(await provide(programs.bubblewrap), 'bwrap');
