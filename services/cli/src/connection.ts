import type { CallOptions, Client } from '@countersign/client/client';
import { UsageError } from './errors';

export interface Target {
  url: string;
  token: string;
}

/** A person at a terminal should soon hear that the server is down. */
const RETRY_SECONDS = 2;

/** The person whom `init` enrolled in this repository. Its agents' escalations go to them, not to the first admin. */
async function personsToken(url: string): Promise<string | undefined> {
  const found = await (await import('./agents/project')).findProject({ data: process.env.COUNTERSIGN_DATA });
  return found?.project.url === url ? found.project.person.token : undefined;
}

/** From COUNTERSIGN_URL and COUNTERSIGN_TOKEN. What they leave open comes from a running `countersign up`. */
export async function findTarget({ asPerson = true } = {}): Promise<Target> {
  let { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token } = process.env;
  if (!url || !token) {
    const local = (await import('@countersign/local/connection')).readConnection(
      process.env.COUNTERSIGN_DATA || undefined,
    );
    url ||= local?.url;
    // A local token goes to no other server.
    if (local && url === local.url) token ||= (asPerson && (await personsToken(url))) || local.admin_token;
  }
  if (!url) throw new UsageError('No server is known. Start one with `countersign up`, or set COUNTERSIGN_URL.');
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new UsageError('COUNTERSIGN_URL must be an http or https URL.');
  if (!token) throw new UsageError(`Set COUNTERSIGN_TOKEN to your token for ${url}.`);
  return { url, token: token.trim() };
}

export const chosenProject = (): string | undefined => process.env.COUNTERSIGN_PROJECT || undefined;

/** A caller who gives the server and the token, as a hook does, is not moved by the shell's project either. */
export async function withClient<Result>(
  use: (client: Client) => Promise<Result>,
  options?: CallOptions & Partial<Target>,
): Promise<Result> {
  const target = options?.url && options.token ? (options as Target) : await findTarget();
  const client = await (
    await import('./quick-client')
  ).quickClient({
    retrySeconds: RETRY_SECONDS,
    project: target === options ? undefined : chosenProject(),
    ...options,
    ...target,
  });
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

/** One call, on a connection of its own. */
export const call: Client['call'] = (operation, input, options) =>
  withClient((client) => client.call(operation, input, options));
