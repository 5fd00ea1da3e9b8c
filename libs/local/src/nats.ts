import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Child, startChild } from './child';
import { withServerLock } from './lock';
import { natsAccounts } from './nats-accounts';
import { type ByNatsUser, natsLogins, natsUrls, type NatsUser } from './nats-users';
import type { Orchestrators } from './orchestrators';
import { LOOPBACK, onFreePort } from './ports';
import { newPassword, readPrivateJson, writePrivateJson } from './private-file';
import { findNatsServer } from './programs';

type Passwords = Partial<Record<NatsUser, string>>;

export interface NatsOptions {
  folder: string;
  /** Verifier pools besides `default`. */
  pools?: string[];
  orchestrators?: Orchestrators;
  /** The nodes of a cluster need the same passwords: give the later ones the first one's. */
  passwords?: Passwords;
  /** This node's port for routes, those of all nodes, and the password that they share. */
  cluster?: { port: number; ports: number[]; password: string };
  /** Exactly this port, or fail. */
  port?: number;
  log?: string;
}

export interface Nats extends Pick<Child, 'pid' | 'exited' | 'stop'> {
  urls: ByNatsUser<string>;
  passwords: Passwords;
  port: number;
}

const clusterConfig = ({ port, ports, password }: NonNullable<NatsOptions['cluster']>): object => ({
  server_name: `node-${port}`,
  cluster: {
    name: 'countersign',
    listen: `${LOOPBACK}:${port}`,
    authorization: { user: 'route', password },
    routes: ports.map((peer) => `nats-route://route:${password}@${LOOPBACK}:${peer}`),
  },
});

/** Starts NATS with JetStream on loopback. The same folder gives the same streams and passwords again, and the same port if it is free. */
export async function startNats(options: NatsOptions): Promise<Nats> {
  const program = await findNatsServer({ clustered: options.cluster !== undefined });
  const folder = resolve(options.folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  return withServerLock(folder, (descriptor) => {
    const [stateFile, configFile] = [join(folder, 'state.json'), join(folder, 'nats.json')];
    const state = readPrivateJson<{ passwords: Passwords; port: number }>(stateFile);
    const passwords = { ...state?.passwords, ...options.passwords };
    const pools = [...new Set(['default', ...(options.pools ?? [])])];
    const users = natsLogins(
      { pools, orchestrators: options.orchestrators },
      (user) => (passwords[user] ??= newPassword()),
    );

    const start = async (port: number): Promise<Nats> => {
      const listen = `${LOOPBACK}:${port}`;
      writePrivateJson(stateFile, { passwords, port });
      writePrivateJson(configFile, {
        listen,
        jetstream: { store_dir: folder },
        accounts: natsAccounts(users),
        ...(options.cluster && clusterConfig(options.cluster)),
      });
      const { pid, exited, stop, until, output } = await startChild({
        name: 'NATS',
        command: [program, '--config', configFile],
        log: options.log ?? join(folder, 'nats.log'),
        env: { PATH: process.env.PATH },
        descriptor,
        stopSignal: 'SIGINT',
      });
      await until(() => output().includes('Server is ready'));
      return { pid, exited, stop, port, passwords, urls: natsUrls(users, listen) };
    };
    return options.port ? start(options.port) : onFreePort(state?.port, start);
  });
}
