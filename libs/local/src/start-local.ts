import { closeSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { orchestratorUser } from '@countersign/contracts/subjects';
import { newToken } from '@countersign/contracts/token';
import { type Connection, connectionFile, readConnection } from './connection';
import { defaultDataFolder } from './folders';
import { type Address, chooseForgeAddress, inUrl, ownHost, webhookUrl } from './forge-address';
import { lockFolder } from './lock';
import { type Nats, startNats } from './nats';
import { parseOrchestrators } from './orchestrators';
import { freePort, freePorts, LOOPBACK } from './ports';
import { type Postgres, startPostgres } from './postgres';
import { readPrivateJson, writePrivateJson } from './private-file';
import { ProcessGroup, type ProcessName } from './process-group';
import { findBubblewrap } from './programs';
import { reviewersFile } from './reviewers-file';
import { type ServiceName, SERVICES, startService, whyNotReady } from './service';

export interface LocalForges {
  names: string[];
  /** The value of COUNTERSIGN_FORGES, which holds secrets. */
  text: string;
  /** Where that was read from, if from a file. */
  file?: string;
  digest: string;
}

type CoreService = (typeof SERVICES)[number];

export interface LocalOptions {
  data?: string;
  /** 0 picks a free one. Without it: the last one used, or the usual one, or failing that any. */
  port?: number;
  /** Further settings for the services. */
  env?: NodeJS.ProcessEnv;
  /** The forge service runs only when these are given, whatever the environment says. */
  forges?: LocalForges;
  /** Hears of trouble, such as a process that died. */
  report?: (message: string) => void;
  /** The descriptor of the data folder's lock, for a server in the background, which is started with it. */
  lock?: number;
  /** Called once the folder is this server's, before anything starts. */
  onLocked?: () => void;
}

export interface Local {
  connection: Connection;
  data: string;
  logs: string;
  /** Where each service answers /livez, /readyz and /metrics. */
  urls: Record<CoreService, string>;
  /** Of the process that is running now. */
  pid(name: ProcessName): number;
  stop(): Promise<void>;
}

const USUAL_PORT = 7420;

/** Long enough for an `up` that was just killed to be gone. */
const LOCK_SECONDS = 1;

const byService = <T>(value: (name: CoreService, index: number) => T): Record<CoreService, T> =>
  Object.fromEntries(SERVICES.map((name, index) => [name, value(name, index)])) as Record<CoreService, T>;

/** Unlike Promise.all, leaves nothing still starting when it rejects. */
const all = <T extends readonly unknown[] | []>(promises: T): ReturnType<typeof Promise.all<T>> =>
  Promise.allSettled(promises).then(() => Promise.all(promises));

async function rememberedSettings(data: string, asked?: number): Promise<{ admin_token: string; port: number }> {
  const file = join(data, 'state.json');
  const last = readPrivateJson<{ admin_token: string; port: number }>(file);
  const port = await freePort(asked ?? last?.port ?? USUAL_PORT);
  if (asked && port !== asked) throw new Error(`Port ${asked} is taken, or closed to this user. Give another --port.`);
  const settings = { admin_token: last?.admin_token ?? newToken(), port };
  writePrivateJson(file, settings);
  return settings;
}

/** Without a sandbox, reviews and HTTP steps still work and commands are inconclusive, so that alone stops nothing. */
async function isUsable(address: Address, { report }: LocalOptions): Promise<boolean> {
  const reason = await whyNotReady(address.port, ownHost(address));
  if (reason !== 'Not ready: sandbox') return reason === undefined;
  report?.('The sandbox does not work here, so no command or test step can run. `countersign doctor` says why.');
  return true;
}

async function startAll(
  group: ProcessGroup,
  data: string,
  options: LocalOptions,
): Promise<Pick<Local, 'connection' | 'urls'>> {
  const { admin_token, port } = await rememberedSettings(data, options.port);
  const given: NodeJS.ProcessEnv = { ...process.env, ...options.env };
  const orchestrators = parseOrchestrators(given.COUNTERSIGN_ORCHESTRATORS);
  const forge = options.forges && { ...options.forges, ...(await chooseForgeAddress(data, given, port)) };
  const [postgres, nats, bwrap] = await all([
    group.keep<Postgres>('postgres', (log, first) =>
      startPostgres({ folder: join(data, 'postgres'), log, port: first?.port }),
    ),
    group.keep<Nats>('nats', (log, first) =>
      startNats({ folder: join(data, 'nats'), orchestrators, log, port: first?.port }),
    ),
    process.env.COUNTERSIGN_BWRAP || findBubblewrap(),
  ]);
  const spare = await freePorts(SERVICES.length, [port, ...(forge ? [forge.port] : [])]);
  const ports = byService((name, index) => (name === 'tasks' ? port : (spare[index] as number)));
  const urls = byService((name) => `http://${LOOPBACK}:${ports[name]}`);

  const services: (Address & { name: ServiceName })[] = SERVICES.map((name) => ({
    name,
    host: LOOPBACK,
    port: ports[name],
  }));
  if (forge) services.push({ name: 'forge', host: forge.host, port: forge.port });

  const withheld = {
    COUNTERSIGN_FORGES: undefined,
    COUNTERSIGN_FORGES_FILE: undefined,
    COUNTERSIGN_ISSUERS: undefined,
  };
  const inherited: NodeJS.ProcessEnv = { COUNTERSIGN_PUBLIC_URL: urls.tasks, ...given, ...withheld };
  // A list cannot hold a comma. Such a path still shows only if it lies inside a toolchain.
  const hidden = [data, forge?.file, given.COUNTERSIGN_ISSUERS_FILE && resolve(given.COUNTERSIGN_ISSUERS_FILE)].filter(
    (path) => path && !path.includes(','),
  );
  const settings: Record<ServiceName, NodeJS.ProcessEnv> = {
    tasks: {
      NATS_URL: nats.urls.tasks,
      DATABASE_URL: postgres.url,
      PGSSLMODE: 'disable',
      COUNTERSIGN_ADMIN_TOKEN: admin_token,
      COUNTERSIGN_ISSUERS: given.COUNTERSIGN_ISSUERS,
    },
    verifier: {
      NATS_URL: nats.urls['verifier-default'],
      COUNTERSIGN_POOL: 'default',
      COUNTERSIGN_BWRAP: bwrap,
      COUNTERSIGN_REVIEWERS_FILE: reviewersFile(data),
      COUNTERSIGN_HIDE: [...hidden, inherited.COUNTERSIGN_HIDE].join(','),
      COUNTERSIGN_OWN_SERVERS: [
        ...[postgres, nats].map((server) => `${LOOPBACK}:${server.port}`),
        ...services.map((service) => `${inUrl(ownHost(service))}:${service.port}`),
      ].join(','),
    },
    reconciler: { NATS_URL: nats.urls.reconciler },
    escalation: { NATS_URL: nats.urls.escalation },
    forge: { NATS_URL: nats.urls.forge, COUNTERSIGN_FORGES: forge?.text },
  };
  const started = await all(
    services.map(async (service) => {
      const { name } = service;
      const env = { ...inherited, ...settings[name], COUNTERSIGN_DATA: join(data, name) };
      mkdirSync(env.COUNTERSIGN_DATA, { recursive: true, mode: 0o700 });
      return { service, child: await group.keep(name, (log) => startService({ ...service, env, log })) };
    }),
  );
  await Promise.all(started.map(({ service, child }) => child.until(() => isUsable(service, options))));

  const own = [...orchestrators.keys()].map((name) => [name, nats.urls[orchestratorUser(name)]] as const);
  const natsUrls = {
    nats_url: nats.urls.tasks,
    orchestrator_nats_url: nats.urls.orchestrator,
    orchestrators: own.length > 0 ? Object.fromEntries(own) : undefined,
  };
  const following = forge && {
    webhooks: forge.names.map((name) => webhookUrl(forge, name)),
    displaced_from: forge.displacedFrom,
    digest: forge.digest,
  };
  return {
    urls,
    connection: { url: urls.tasks, admin_token, database_url: postgres.url, ...natsUrls, forge: following },
  };
}

/** Starts Postgres, NATS and the services, and keeps them running. None outlives this process. */
export async function startLocal(options: LocalOptions = {}): Promise<Local> {
  const data = resolve(options.data ?? defaultDataFolder());
  const logs = join(data, 'logs');
  mkdirSync(logs, { recursive: true, mode: 0o700 });
  const lock = options.lock ?? (await lockFolder(data, LOCK_SECONDS));
  if (lock === undefined) {
    const url = readConnection(data)?.url;
    throw new Error(
      `Countersign is already ${url ? `running at ${url}` : 'starting'} on ${data}. Stop it with \`countersign down\`, or give another --data folder.`,
    );
  }
  const withdraw = (): void => rmSync(connectionFile(data), { force: true });
  withdraw();

  const group = new ProcessGroup(logs, options.report ?? (() => {}));
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopped ??= Promise.resolve()
      .then(withdraw)
      .then(() => group.stop())
      // An inherited lock ends with the process, so whoever waits on it finds the reason for a failed start in the log.
      .then(() => (options.lock === undefined ? closeSync(lock) : undefined)));

  try {
    options.onLocked?.();
    const started = await startAll(group, data, options);
    writePrivateJson(connectionFile(data), { ...started.connection, background: options.lock !== undefined });
    return { ...started, data, logs, pid: (name) => group.pid(name), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
