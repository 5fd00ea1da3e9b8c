import { chownSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Account, type Child, type ChildOptions, startChild } from './child';
import { isRoot } from './folders';
import { withServerLock } from './lock';
import { LOOPBACK, onFreePort } from './ports';
import { newPassword, readPrivateJson, writePrivateJson } from './private-file';
import { findPostgres } from './programs';
import { run } from './run';

export interface PostgresOptions {
  folder: string;
  /** Server settings, such as `{ max_connections: 300 }`. */
  settings?: Record<string, string | number>;
  /** Exactly this port, or fail. */
  port?: number;
  log?: string;
}

export interface Postgres extends Pick<Child, 'pid' | 'exited' | 'stop'> {
  /** The superuser's. */
  url: string;
  port: number;
}

const USER = 'countersign';
const NOBODY: Account = { uid: 65534, gid: 65534 };

/** Postgres reaches its files through an inherited descriptor, so it needs no right to the folders above them. */
const CLUSTER = '/proc/self/fd/3';

/** Postgres refuses to run as root, so root hands the folder to an unprivileged user. */
async function handOver(cluster: string): Promise<Account> {
  const owner = statSync(cluster);
  if (owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  const [, , uid, gid] = (await run('getent', ['passwd', 'postgres']).catch(() => '')).split(':');
  const account = uid && gid ? { uid: Number(uid), gid: Number(gid) } : NOBODY;
  chownSync(cluster, account.uid, account.gid);
  return account;
}

type Launch = Omit<ChildOptions, 'command'>;

/** The data folder gets its name only when complete, so an interrupted first start is simply repeated. */
async function initialise(initdb: string, cluster: string, password: string, launch: Launch): Promise<void> {
  const [staging, passwordFile] = [join(cluster, 'new'), join(cluster, 'password')];
  rmSync(staging, { recursive: true, force: true });
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (launch.account) chownSync(passwordFile, launch.account.uid, launch.account.gid);
  const options = ['--auth=scram-sha-256', '--encoding=UTF8', '--locale=C', '--no-instructions'];
  const command = [initdb, `--pgdata=${CLUSTER}/new`, `--username=${USER}`, `--pwfile=${CLUSTER}/password`, ...options];
  const child = await startChild({ ...launch, command });
  const code = await child.exited;
  rmSync(passwordFile);
  if (code !== 0) throw new Error(`initdb failed (${code}):\n${child.output()}`);
  renameSync(staging, join(cluster, 'data'));
}

/** Starts Postgres on loopback. The same folder gives the same data and password again, and the same port if it is free. */
export async function startPostgres({ folder, settings, log, port: fixedPort }: PostgresOptions): Promise<Postgres> {
  const cluster = join(folder, 'cluster');
  const version = join(cluster, 'data', 'PG_VERSION');
  const programs = await findPostgres(existsSync(version) ? Number(readFileSync(version, 'utf8')) : undefined);
  mkdirSync(cluster, { recursive: true, mode: 0o700 });

  return withServerLock(cluster, async (descriptor) => {
    const stateFile = join(folder, 'state.json');
    const state = readPrivateJson<{ password: string; port?: number }>(stateFile) ?? { password: newPassword() };
    writePrivateJson(stateFile, state);
    const launch: Launch = {
      name: 'Postgres',
      log: log ?? join(folder, 'postgres.log'),
      env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
      account: isRoot() ? await handOver(cluster) : undefined,
      descriptor,
      // Postgres's "immediate" and "fast" shutdowns. Both end its other processes and free its shared memory.
      orphanSignal: 'SIGQUIT',
      stopSignal: 'SIGINT',
    };
    if (!existsSync(join(cluster, 'data'))) await initialise(join(programs, 'initdb'), cluster, state.password, launch);
    // We hold the lock, so the pid in this file is dead or has been reused. Postgres cannot tell the latter.
    rmSync(join(cluster, 'data', 'postmaster.pid'), { force: true });

    const start = async (port: number): Promise<Postgres> => {
      const all = { listen_addresses: LOOPBACK, port, unix_socket_directories: '', jit: 'off', ...settings };
      const flags = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
      const command = [join(programs, 'postgres'), '-D', `${CLUSTER}/data`, ...flags];
      const { pid, exited, stop, until, output } = await startChild({ ...launch, command });
      await until(() => output().includes('ready to accept connections'));
      writePrivateJson(stateFile, { ...state, port });
      return { pid, exited, stop, port, url: `postgres://${USER}:${state.password}@${LOOPBACK}:${port}/postgres` };
    };
    return fixedPort ? start(fixedPort) : onFreePort(state.port, start);
  });
}
