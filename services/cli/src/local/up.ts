import { httpClient } from '@countersign/client/http';
import { type Connection, connectionFile } from '@countersign/local/connection';
import { defaultDataFolder } from '@countersign/local/folders';
import { shellQuote } from '@countersign/local/run';
import { type Local, type LocalOptions, startLocal } from '@countersign/local/start-local';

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

async function welcome({ connection, data, logs }: Local): Promise<string> {
  const name = ownName();
  return [
    `Countersign is running at ${connection.url}`,
    '',
    `  Inspector    ${await signInLink(connection)}`,
    `  Admin token  ${connectionFile(data)}`,
    `  Logs         ${logs}`,
    '',
    'Try these in another terminal:',
    '',
    ...(data === defaultDataFolder() ? [] : [`  export COUNTERSIGN_DATA=${shellQuote(data)}`]),
    `  ${name} demo      # watch a false "done" get struck and a true one verified`,
    `  ${name} init      # in your repository: have your coding agent's "done" checked`,
    `  ${name} --help    # create a task, claim it, see the verdict`,
    '',
    'Ctrl-C stops it. The data is kept.',
  ].join('\n');
}

/** `countersign up`. A signal during the start simply ends us, and with us whatever has started. */
export async function up(options: Pick<LocalOptions, 'data' | 'port'>): Promise<void> {
  // Its terminal may close long before it does.
  process.stderr.on('error', () => {});
  const local = await startLocal({ ...options, report: (message) => console.error(message) });
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  console.log(await welcome(local));
  await signalled;
  console.error('Stopping.');
  await local.stop();
}
