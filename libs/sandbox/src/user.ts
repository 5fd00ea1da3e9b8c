import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** The host user and group that commands run as when the worker is root. Otherwise they run as the worker's user. */
export const SANDBOX_ID = process.getuid?.() === 0 ? 65534 : undefined;

/** Under root, a user namespace keeps these ids as they are, so that root can make mounts and then become SANDBOX_ID. */
export const SAME_IDS = '0 0 65536';

/** Makes a folder that commands can write to. */
export function makeOwned(parent: string, name: string): string {
  const path = join(parent, name);
  mkdirSync(path);
  if (SANDBOX_ID !== undefined) chownSync(path, SANDBOX_ID, SANDBOX_ID);
  return path;
}
