import { BlockList, isIP, isIPv6 } from 'node:net';
import { unescape } from 'node:querystring';

/** A name, an address or a range of addresses, on one port or on all. */
export interface Host {
  host: string;
  bits?: number;
  port?: number;
}

/** Where a connection is to go. `host` is a name or an address, in lower case and without brackets. */
export interface Target {
  host: string;
  port: number;
}

export const LOOPBACKS = ['127.0.0.1', '::1'];
const USUAL_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ssh:': 22, 'git:': 9418 };
/** What curl takes for a SOCKS proxy that names no port. */
const OTHER_PORT = 1080;

const hostOf = ({ hostname }: URL): string => hostname.toLowerCase().replace(/^\[|\]$|\.+$/g, '');

export const targetOf = (url: URL): Target => ({
  host: hostOf(url),
  port: Number(url.port) || (USUAL_PORTS[url.protocol] ?? OTHER_PORT),
});

export const basicAuthorization = ({ username, password }: URL): string =>
  `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;

export const spell = ({ host, port }: Target): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** Reads `host`, `host:port` or `address/bits`. Answers nothing for any other text. */
export function parseHost(text: string): Host | undefined {
  const [, address = text, bits] = /^(.+)\/(\d+)$/.exec(text) ?? [];
  if (isIP(address)) {
    if (bits === undefined) return { host: address };
    return Number(bits) <= (isIPv6(address) ? 128 : 32) ? { host: address, bits: Number(bits) } : undefined;
  }
  const [, name, port] =
    /^(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_.-]*)(?::([1-9]\d*))?$/iu.exec(text) ?? [];
  if (name === undefined || !URL.canParse(`http://${text}`)) return undefined;
  const host = hostOf(new URL(`http://${text}`));
  // A URL takes `8080` and `10.1` for addresses, which is never what a list means by them.
  if (isIP(host) === 4 && host !== name) return undefined;
  return port === undefined ? { host } : { host, port: Number(port) };
}

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** Tests for addresses and `address/bits`. A BlockList also matches an IPv4 address in its IPv6 spelling. */
export function listOf(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [network = '', bits] of ranges.map((range) => range.split('/'))) {
    if (bits === undefined) list.addAddress(network, familyOf(network));
    else list.addSubnet(network, Number(bits), familyOf(network));
  }
  return (address) => list.check(address.replace(/%.*/, ''), familyOf(address));
}

/** Whether an entry is for a target, by its name or by an `address` that it has. */
export function covers({ host, bits, port }: Host, target: Target, address = target.host): boolean {
  if (port !== undefined && port !== target.port) return false;
  if (host === 'localhost' || (host === '0.0.0.0' && bits === undefined))
    return host === target.host || listOf(LOOPBACKS)(address);
  return isIP(host) ? listOf([bits === undefined ? host : `${host}/${bits}`])(address) : host === target.host;
}
