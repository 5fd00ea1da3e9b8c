import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { networkInterfaces } from 'node:os';
import { covers, type Host, listOf, spell, type Target } from './hosts';

/** Link-local ranges, the same through NAT64, and the metadata services that clouds keep outside of them. */
const isLinkLocal = listOf(['169.254.0.0/16', 'fe80::/10', '64:ff9b::a9fe:0/112', 'fd00:ec2::254', '100.100.100.200']);

const LOOPBACK_V4 = ['127.0.0.0/8', '0.0.0.0/8'];
export const isLoopback = listOf([...LOOPBACK_V4, '::1', '::']);

/** 198.18.0.0/15 and the ranges for documentation are left out, since VPNs give them to public hosts. */
const PRIVATE_V4 = [
  ...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'],
  // These are for protocols, for Azure's agent, and for multicast or reserved.
  ...['192.0.0.0/24', '168.63.129.16/32', '224.0.0.0/3'],
];
const throughNat64 = (range: string): string => `64:ff9b::${range.replace(/\d+$/, (bits) => `${96 + Number(bits)}`)}`;
const isPrivate = listOf([
  ...PRIVATE_V4,
  ...[...LOOPBACK_V4, ...PRIVATE_V4].map(throughNat64),
  ...['fc00::/7', 'fec0::/10', 'ff00::/8'],
  // These carry an IPv4 address to a translator or a tunnel, which may be on the worker's own network.
  ...['::/96', '::ffff:0:0:0/96', '64:ff9b:1::/48', '2001::/32', '2002::/16'],
]);

function isThisHost(address: string): boolean {
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map((each) => each.address));
  return isLoopback(address) || listOf(own)(address);
}

const CLOSED = {
  server: "one of Countersign's own servers",
  'link-local': 'a link-local or metadata address',
  worker: "the worker's own address",
  private: 'a private address',
};
export type Closed = keyof typeof CLOSED;

/**
 * Why a connection to `target` may not go to `address`. `servers` are the addresses of our own that use the same port.
 * `allowed` is given for what a maker can steer, which reaches only public addresses and those.
 */
export function refusalOf(target: Target, address: string, servers: string[], allowed?: Host[]): Closed | undefined {
  // A server on this host may listen on every one of its addresses.
  if (servers.length > 0 && (listOf(servers)(address) || (servers.some(isThisHost) && isThisHost(address))))
    return 'server';
  const entries = allowed?.filter((entry) => covers(entry, target, address)) ?? [];
  // A wide range such as 100.64.0.0/10 is not meant to open the metadata service inside it.
  if (isLinkLocal(address))
    return entries.some(({ host, bits }) => bits === undefined || isLinkLocal(host)) ? undefined : 'link-local';
  if (!allowed || entries.length > 0) return undefined;
  if (isThisHost(address)) return 'worker';
  return isPrivate(address) ? 'private' : undefined;
}

export class Refused extends Error {
  constructor(
    readonly target: Target,
    readonly closed: Closed,
  ) {
    super(`${spell(target)} is ${CLOSED[closed]}`);
  }
}

/** How an operator lifts refusals. Nothing opens Countersign's own servers. */
export function howToAllow(refusals: Refused[]): string {
  const hosts = refusals.filter(({ closed }) => closed !== 'server').map(({ target }) => spell(target));
  return hosts.length > 0 ? ` The pool's operator can allow that with COUNTERSIGN_ALLOW_HOSTS=${hosts.join(',')}` : '';
}

export async function addressesOf(host: string): Promise<string[]> {
  // For this Node finds no address and no error, and a socket that is given none throws where nothing can catch it.
  if (host === '') throw new Error('the host has no name');
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** Options with which a socket tries just these addresses in turn, so a name cannot resolve differently after its check. */
export const pinnedTo = (addresses: string[]): { autoSelectFamily: true; lookup: LookupFunction } => ({
  autoSelectFamily: true,
  lookup: (_host, _options, answer) =>
    process.nextTick(
      answer,
      null,
      addresses.map((address) => ({ address, family: isIP(address) })),
    ),
});

/** The one rule on where set-ups and HTTP steps may connect. */
export class AddressGuard {
  /** `ownServers` are `host:port`. Without `allowed` it is the rule for an assigner. */
  constructor(
    private readonly ownServers: string[],
    readonly allowed?: Host[],
  ) {}

  /** Those of a target's addresses that may be connected to. Throws Refused if there is none. */
  async admit(target: Target, addresses: string[]): Promise<string[]> {
    const servers = await this.serversOn(target.port);
    const refusals = addresses.map((address) => refusalOf(target, address, servers, this.allowed));
    // A name for both 127.0.0.1 and ::1 is good for the one that is listed, but no name for a forbidden address is.
    const closed =
      refusals.find((refusal) => refusal === 'server' || refusal === 'link-local') ??
      (refusals.includes(undefined) ? undefined : refusals[0]);
    if (closed) throw new Refused(target, closed);
    return addresses.filter((_address, index) => !refusals[index]);
  }

  /** Where those of our servers that use `port` are now. One whose name does not resolve is nowhere. */
  private async serversOn(port: number): Promise<string[]> {
    const hosts = this.ownServers
      .filter((server) => server.endsWith(`:${port}`))
      .map((server) => server.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
    const found = hosts.map((host) =>
      addressesOf(host).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOTFOUND') throw error;
        return [];
      }),
    );
    return (await Promise.all(found)).flat();
  }
}
