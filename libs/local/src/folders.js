import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const isRoot = () => process.getuid?.() === 0;

/** Outside any repository, so that an agent at work in one neither reads nor commits the tokens. */
export const defaultDataFolder = () =>
  join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'countersign');

/** Root's home is closed to the unprivileged users that run Postgres and the sandbox, so its programs go elsewhere. */
export const cacheFolder = () =>
  resolve(
    process.env.COUNTERSIGN_CACHE ||
      join(isRoot() ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'countersign'),
  );

/**
 * The subfolders of `parent` whose names match, the highest version first.
 * @param {string} parent
 * @param {RegExp} pattern
 */
export const versionFolders = (parent, pattern) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name));
