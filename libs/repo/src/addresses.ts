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

/** One clone may reach a repository by ssh, and another by https. */
export function isSameRemote(one: string, other: string): boolean {
  const [first, second] = [one, other].map((url) => {
    const host = hostOf(url);
    const path = host === undefined ? (folderOf(url) ?? url) : url.replace(/^\w+:\/\/[^/]*|^[^:]*:/, '').toLowerCase();
    return `${host?.toLowerCase()} ${path.replace(/^\/+|(?:\/?\.git)?\/*$/g, '')}`;
  });
  return first === second;
}

const NOWHERE = '/dev/null/';

/** No file can lie under it, so it holds the addresses of a project's repositories that come only in bundles. */
export const nowhereIn = (project: string): string => `${NOWHERE}${project}/`;

export const isNowhere = (address: string): boolean => address.startsWith(NOWHERE);
