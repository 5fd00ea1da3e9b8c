import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { defaultDataFolder } from '@countersign/local/folders';
import { readPrivateJson, writePrivateJson } from '@countersign/local/private-file';

export interface Login {
  url: string;
  token: string;
}

const file = (): string => join(process.env.COUNTERSIGN_DATA || defaultDataFolder(), 'logins.json');

export const serverOf = (url: string): string => url.replace(/\/+$/, '');

const readLogins = (): Login[] => readPrivateJson<Login[]>(file()) ?? [];

/** The login for this server, or without one the latest. */
export const findLogin = (url?: string): Login | undefined =>
  readLogins().findLast((login) => !url || login.url === serverOf(url));

/** Without a token, the server's login is forgotten. */
export function saveLogin(url: string, token?: string): void {
  const others = readLogins().filter((login) => login.url !== url);
  mkdirSync(dirname(file()), { recursive: true, mode: 0o700 });
  writePrivateJson(file(), token ? [...others, { url, token }] : others);
}
