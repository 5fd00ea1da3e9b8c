import { posix } from 'node:path';

/** What comes before the path of an address on a server, in the form of a URL or in that of scp. */
const SERVER =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/?#\\]*@)?(\w[\w.-]*|\[[\da-f:.]+\])(?::\d*)?(?=\/|$)|(?:\w[\w.-]*@)?(\w[\w.-]*):(?!:|\/\/))/i;

/** The folder that an address names, if it is on this machine. */
export function folderOf(address: string): string | undefined {
  if (address.startsWith('/')) return address;
  const path = /^file:\/\/[^/]*(\/.*)$/s.exec(address)?.[1];
  return path?.replace(/(?:%[\da-f]{2})+/gi, (escaped) => Buffer.from(escaped.replaceAll('%', ''), 'hex').toString());
}

/** Undefined for a folder, and for what would have git start a helper, such as `ext::`. */
export function hostOf(address: string): string | undefined {
  const [, inUrl, inScp] = SERVER.exec(address) ?? [];
  return (inUrl ?? inScp)?.replace(/^\[|\]$/g, '');
}

export const isRelative = (address: string): boolean => /^\.\.?\//.test(address);

/** Unlike git's own, this never climbs out of a server's path, where the result would name another host or a folder. */
export function resolveAddress(parent: string, relative: string): string | undefined {
  const server = SERVER.exec(parent)?.[0];
  const folder = folderOf(parent)?.replace(/\/\.git\/?$/, '/');
  if (server === undefined) return folder && posix.join(folder, relative);
  const path = parent.slice(server.length);
  const joined = posix.join(server.includes('://') ? `/${path}` : path, relative);
  // After `host:`, a further colon would make the host's name that of a helper.
  return server + joined.replace(/^:/, './:');
}

export const withoutPassword = (address: string): string => address.replace(/(?<=:\/\/)[^/]*@/, '');
