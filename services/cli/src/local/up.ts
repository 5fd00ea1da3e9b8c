import { join, resolve } from 'node:path';
import { httpClient } from '@countersign/client/http';
import {
  allowServer,
  forbidServer,
  INHERITED_LOCK,
  isForbidden,
  launchWith,
  stopServer,
} from '@countersign/local/background';
import { type Connection, connectionFile, readConnection } from '@countersign/local/connection';
import { defaultDataFolder } from '@countersign/local/folders';
import { shellQuote } from '@countersign/local/run';
import { startLocal } from '@countersign/local/start-local';
import { projectsIn } from '../agents/project';
import { closeForgesFile, readForges, whyNoWebhooks } from './forges';
import { serverEnvironment } from './server-environment';
import { requireLinux, startInBackground } from './start-in-background';

/** The words that ran this program, so that what we suggest works for someone who has not installed it. */
function ownName(): string {
  if (process.env.npm_lifecycle_event === 'start') return 'npm start --';
  return process.env.npm_command === 'exec' ? 'npx countersign' : 'countersign';
}

/** It is a convenience, so its failure, as with an admin token that has been revoked, stops nothing. */
async function signInLink({ url, admin_token: token }: Connection): Promise<string> {
  const client = httpClient({ url, token, retrySeconds: 0 });
  try {
    return `${(await client.call('create_sign_in_link', {})).url}  (works once)`;
  } catch (error) {
    return `${url}  (no sign-in link: ${(error as Error).message})`;
  } finally {
    await client.close();
  }
}

async function welcome(connection: Connection, data: string): Promise<string> {
  const [name, trouble] = [ownName(), whyNoWebhooks(connection)];
  return [
    `Countersign is running at ${connection.url}`,
    '',
    `  Inspector    ${await signInLink(connection)}`,
    `  Admin token  ${connectionFile(data)}`,
    `  Logs         ${join(data, 'logs')}`,
    ...(connection.forge?.webhooks.map((url) => `  Webhook      ${url}`) ?? []),
    ...Object.keys(connection.orchestrators ?? {}).map(
      (each) => `  NATS URL     orchestrators.${each} in ${connectionFile(data)}`,
    ),
    ...(trouble ? ['', trouble] : []),
    '',
    connection.background ? 'Try these:' : 'Try these in another terminal:',
    '',
    ...(data === defaultDataFolder() ? [] : [`  export COUNTERSIGN_DATA=${shellQuote(data)}`]),
    `  ${name} demo      # watch a false "done" get struck and a true one verified`,
    `  ${name} init      # in your repository: have your coding agent's "done" checked`,
    `  ${name} --help    # create a task, claim it, see the verdict`,
    '',
    `${connection.background ? `\`${name} down\`` : 'Ctrl-C'} stops it. The data is kept.`,
  ].join('\n');
}

export interface UpOptions {
  data: string;
  port?: number;
  background?: boolean;
  /** This process is the one that runs in the background. */
  detached?: boolean;
}

const WATCH_MS = 200;

/** `countersign up`. A signal or `down` during the start simply ends us, and with us whatever has started. */
export async function up({ port, background, detached, ...options }: UpOptions): Promise<void> {
  requireLinux();
  const data = resolve(options.data);
  if (background) return console.log(await welcome(await startInBackground(data), data));

  // Its terminal may close long before it does.
  process.stderr.on('error', () => {});
  const forges = readForges(data, process.env);
  closeForgesFile(data);
  let onDown = (): void => process.exit();
  const local = await startLocal({
    data,
    port,
    forges,
    lock: detached ? INHERITED_LOCK : undefined,
    report: (message) => console.error(message),
    onLocked() {
      if (!detached) allowServer(data, launchWith(serverEnvironment(process.env)));
      setInterval(() => isForbidden(data) && onDown(), WATCH_MS).unref();
    },
  });
  const ended = new Promise<string>((end) => {
    onDown = () => end('down');
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);
  });
  // A sign-in link does not belong in a log.
  console.log(detached ? `Running at ${local.connection.url}` : await welcome(local.connection, data));
  // The other signals come of a shutdown or a closed terminal, after which a hook should start the server again.
  if ((await ended) === 'SIGINT') forbidServer(data);
  console.error('Stopping.');
  await local.stop();
}

export async function down({ data }: Pick<UpOptions, 'data'>): Promise<void> {
  requireLinux();
  const hadForge = readConnection(resolve(data))?.forge !== undefined;
  const wasRunning = await stopServer(resolve(data));
  console.log(wasRunning ? 'Countersign has stopped, and its data is kept.' : 'No server was running.');
  if (wasRunning && hadForge) console.log('Pull requests get no check until it runs again, and then it catches up.');
  if (projectsIn({ data }).some(({ local }) => local))
    console.log(
      'Agents’ work is reported as unverified until you run `countersign up --background` or `countersign init`.',
    );
}
