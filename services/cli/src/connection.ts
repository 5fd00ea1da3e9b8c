import type { CallOptions, Client } from '@countersign/client/client';
import { tokenFromFile } from '@countersign/client/token-source';
import type { Connection } from '@countersign/local/connection';
import { UsageError } from './errors';

export interface Target {
  url: string;
  token: string;
  /** Where `token` was read from. Another program may replace it there. */
  tokenFile?: string;
}

/** A person at a terminal should soon hear that the server is down. */
const RETRY_SECONDS = 2;

/** The person whom `init` enrolled in this repository. Its agents' escalations go to them, not to the first admin. */
async function personsToken(url: string): Promise<string | undefined> {
  const found = await (await import('./agents/project')).findProject({ data: process.env.COUNTERSIGN_DATA });
  return found?.project.url === url ? found.project.person.token : undefined;
}

export function requireHttpUrl(url: string, source: string): string {
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new UsageError(`${source} must be an http or https URL.`);
}

/** From COUNTERSIGN_TOKEN, or from the file that COUNTERSIGN_TOKEN_FILE names. */
export function givenToken(): Omit<Target, 'url'> | undefined {
  const { COUNTERSIGN_TOKEN: token, COUNTERSIGN_TOKEN_FILE: tokenFile } = process.env;
  if (token && tokenFile)
    throw new UsageError('Both COUNTERSIGN_TOKEN and COUNTERSIGN_TOKEN_FILE are set. Remove one.');
  if (tokenFile) return { token: tokenFromFile(tokenFile)(), tokenFile };
  return token ? { token: token.trim() } : undefined;
}

/** The token as it is now, which matters to a command that runs for hours. */
export const presentToken = ({ token, tokenFile }: Target): string => (tokenFile ? tokenFromFile(tokenFile)() : token);

const localServer = async (): Promise<Connection | undefined> =>
  (await import('@countersign/local/connection')).readConnection(process.env.COUNTERSIGN_DATA || undefined);

const savedLogin = async (url?: string): Promise<Target | undefined> =>
  (await import('./login/saved-logins')).findLogin(url);

/** COUNTERSIGN_URL, else a running `countersign up`, else the latest login, to which no other token is sent. */
export async function findUrl(): Promise<string> {
  const url = process.env.COUNTERSIGN_URL || (await localServer())?.url || (!givenToken() && (await savedLogin())?.url);
  if (url) return requireHttpUrl(url, 'COUNTERSIGN_URL');
  throw new UsageError('No server is known. Start one with `countersign up`, or set COUNTERSIGN_URL.');
}

/** The token is the one given, else that of `countersign login`, else one of a running `countersign up`. */
export async function findTarget({ asPerson = true } = {}): Promise<Target> {
  const url = await findUrl();
  const own = givenToken() ?? (await savedLogin(url));
  if (own) return { ...own, url };
  const local = await localServer();
  // A local token goes to no other server.
  if (local?.url === url) return { url, token: (asPerson && (await personsToken(url))) || local.admin_token };
  throw new UsageError(`Set COUNTERSIGN_TOKEN to your token for ${url}, or run \`countersign login\`.`);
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
    token: () => presentToken(target),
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
