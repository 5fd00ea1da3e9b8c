import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import { httpClient } from '@countersign/client/http';
import type { Role } from '@countersign/contracts/actor';
import { newToken } from '@countersign/contracts/token';
import type { Child } from '@countersign/local/child';
import { freePort } from '@countersign/local/ports';
import { findBubblewrap } from '@countersign/local/programs';
import { type ServiceName, startService } from '@countersign/local/service';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { tempFolder } from '@countersign/verifier/testing/context';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { createDatabase, startNats } from './servers';

export interface StackOptions {
  /** Started beside tasks. */
  services?: ServiceName[];
  /** Each has a NATS user, and belongs to `default`. */
  pools?: string[];
  /** Those with a NATS user of their own, as NAME=PROJECT,NAME=PROJECT. */
  orchestrators?: string;
  /** Settings for every service. */
  env?: NodeJS.ProcessEnv;
  /** A copy of the build. */
  program?: string;
}

export type TestActor = Client & { name: string; token: string };
export type RunningService = Child & { url: string; port: number };
export type Stack = Awaited<ReturnType<typeof startStack>>;

/** The built services as processes, on a database and a NATS server of their own. */
export async function startStack({ services = [], env: shared, program, ...users }: StackOptions = {}) {
  const [database, nats, folder] = await Promise.all([createDatabase(), startNats(users), tempFolder()]);
  const adminToken = newToken();
  const running: RunningService[] = [];
  const clients: Client[] = [];
  const logs: string[] = [];

  /** Starts one more replica, or one again. */
  async function start(name: ServiceName, settings: NodeJS.ProcessEnv = {}): Promise<RunningService> {
    const port = Number(settings.COUNTERSIGN_PORT ?? (await freePort()));
    const pool = settings.COUNTERSIGN_POOL ?? 'default';
    const data = join(folder, name === 'verifier' ? `verifier-${running.length}` : name);
    mkdirSync(data, { recursive: true });
    const env = {
      ...process.env,
      NATS_URL: nats.urls[name === 'verifier' ? (`verifier-${pool}` as const) : name],
      COUNTERSIGN_DATA: data,
      ...(name === 'tasks' && { DATABASE_URL: database.url, COUNTERSIGN_ADMIN_TOKEN: adminToken }),
      ...(name === 'verifier' && { COUNTERSIGN_BWRAP: await findBubblewrap() }),
      ...shared,
      ...settings,
    };
    const log = join(folder, `${name}-${port}.log`);
    const child = await startService({ name, port, env, log, program });
    const service = { ...child, port, url: `http://127.0.0.1:${port}` };
    running.push(service);
    logs.push(log);
    await child.until(() => child.output().includes('"msg":"ready"'));
    return service;
  }

  const tasks = await start('tasks');
  const others = await Promise.all(services.map(async (name) => [name, await start(name)] as const));
  const sql = new pg.Pool({ connectionString: database.url }).on('error', () => {});

  function client(token: string, url = tasks.url): Client {
    clients.push(httpClient({ url, token }));
    return clients.at(-1)!;
  }
  const admin: TestActor = Object.assign(client(adminToken), { name: 'admin', token: adminToken });
  for (const name of users.pools ?? []) await admin.call('save_pool', { name, projects: ['default'] });

  return {
    url: tasks.url,
    databaseUrl: database.url,
    nats,
    folder,
    sql,
    admin,
    processes: { tasks, ...Object.fromEntries(others) } as Record<ServiceName, RunningService>,
    start,
    client,
    /** All that the services have logged. */
    logs: () => logs.map((log) => readFileSync(log, 'utf8')).join(''),

    async actor(name: string, roles: Role[], more: { team?: string; manager?: string } = {}): Promise<TestActor> {
      const { token } = await admin.call('create_actor', { name, roles, ...more });
      return Object.assign(client(token!), { name, token: token! });
    },

    async stop() {
      await Promise.all([sql.end(), ...clients.map((each) => each.close())]);
      // Workers report to tasks as they drain, so tasks goes last.
      await Promise.all(running.filter((service) => service !== tasks).map((service) => service.stop()));
      await tasks.stop();
      await Promise.all([database.drop(), nats.stop(), removeTree(folder)]);
    },
  };
}

/** One stack for a spec file. Its fields are set once the tests run. */
export function useStack(options?: StackOptions): Stack {
  const stack = {} as Stack;
  beforeAll(async () => void Object.assign(stack, await startStack(options)));
  afterAll(() => stack.stop?.());
  return stack;
}
