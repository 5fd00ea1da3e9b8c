import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startNats as launchNats } from '@countersign/local/nats';
import { natsAccounts } from '@countersign/local/nats-accounts';
import { type ByNatsUser, natsLogins, natsUrls } from '@countersign/local/nats-users';
import { parseOrchestrators } from '@countersign/local/orchestrators';
import { startPostgres } from '@countersign/local/postgres';
import { newPassword } from '@countersign/local/private-file';
import pg from 'pg';

interface Server {
  stop(): Promise<void>;
}

let docker: boolean | undefined;
const dockerAnswers = () => (docker ??= spawnSync('docker', ['version'], { timeout: 10_000 }).status === 0);

async function inTemporaryFolder<T extends Server>(start: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-server-'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  try {
    const server = await start(folder);
    return { ...server, stop: () => server.stop().then(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}

export async function startPostgresServer(): Promise<Server & { url: string }> {
  if (!dockerAnswers())
    return inTemporaryFolder((folder) => startPostgres({ folder, settings: { max_connections: 300 } }));
  const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
  const container = await new PostgreSqlContainer('postgres:17-alpine')
    .withCommand(['postgres', '--max_connections=300'])
    .start();
  return { url: container.getConnectionUri(), stop: async () => void (await container.stop()) };
}

/** Under Vitest every spec shares one server (see shared-postgres.ts). A script gets its own. */
async function postgresServer(): Promise<Server & { url: string }> {
  const socket = process.env.COUNTERSIGN_TEST_POSTGRES;
  if (!socket) return startPostgresServer();
  const { url, error } = JSON.parse(await text(connect(socket)));
  if (error) throw new Error(error);
  return { url, stop: async () => {} };
}

export async function query(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** An empty database, with a superuser's URL. */
export async function createDatabase(): Promise<{ url: string; drop(): Promise<void> }> {
  const server = await postgresServer();
  const name = `test_${randomBytes(8).toString('hex')}`;
  await query(server.url, `CREATE DATABASE ${name}`);
  return {
    url: new URL(`/${name}`, server.url).href,
    drop: () => query(server.url, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`).finally(() => server.stop()),
  };
}

export type TestNats = Server & { urls: ByNatsUser<string> };

/** A NATS server of the caller's own. `urls.tasks` may do anything; a pool's user is `verifier-POOL`. */
export async function startNats(wanted: { pools?: string[]; orchestrators?: string } = {}): Promise<TestNats> {
  const [pools, orchestrators] = [wanted.pools ?? [], parseOrchestrators(wanted.orchestrators)];
  if (!dockerAnswers()) return inTemporaryFolder((folder) => launchNats({ folder, pools, orchestrators }));
  const { GenericContainer, Wait } = await import('testcontainers');
  const users = natsLogins({ pools: [...new Set(['default', ...pools])], orchestrators }, newPassword);
  const container = await new GenericContainer('nats:2.11-alpine')
    .withCopyContentToContainer([{ content: JSON.stringify({ accounts: natsAccounts(users) }), target: '/nats.json' }])
    .withCommand(['--config', '/nats.json', '--jetstream'])
    .withExposedPorts(4222)
    .withWaitStrategy(Wait.forLogMessage('Server is ready'))
    .start();
  return {
    urls: natsUrls(users, `${container.getHost()}:${container.getMappedPort(4222)}`),
    stop: async () => void (await container.stop()),
  };
}
