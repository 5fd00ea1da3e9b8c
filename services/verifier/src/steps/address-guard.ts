import { lookup } from 'node:dns/promises';
import { BlockList, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** A BlockList also matches an IPv4 address in its IPv6 spelling. */
function listOf(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [network = '', bits] of ranges.map((range) => range.split('/'))) {
    if (bits === undefined) list.addAddress(network, familyOf(network));
    else list.addSubnet(network, Number(bits), familyOf(network));
  }
  return (address) => list.check(address.replace(/%.*/, ''), familyOf(address));
}

/** Link-local ranges, the same through NAT64, and the metadata services that clouds keep outside of them. */
const isLinkLocal = listOf(['169.254.0.0/16', 'fe80::/10', '64:ff9b::a9fe:0/112', 'fd00:ec2::254', '100.100.100.200']);

function isThisHost(address: string): boolean {
  const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map((each) => each.address));
  return listOf(['127.0.0.0/8', '0.0.0.0/8', '::1', '::', ...own])(address);
}

/** Why an HTTP step may not connect to `address`, given the addresses of our own servers that use the same port. */
export function refusalOf(address: string, ownAddresses: string[]): string | undefined {
  if (isLinkLocal(address)) return `${address} is a link-local or metadata address`;
  if (ownAddresses.length === 0) return undefined;
  // A server on this host may listen on every one of its addresses.
  const isOwn = listOf(ownAddresses)(address) || (ownAddresses.some(isThisHost) && isThisHost(address));
  return isOwn ? `${address} is one of Countersign's own servers` : undefined;
}

/** Where those of the `host:port` servers that use `port` are now. One whose name does not resolve is nowhere. */
export async function addressesOnPort(servers: string[], port: number): Promise<string[]> {
  const hosts = servers
    .filter((server) => server.endsWith(`:${port}`))
    .map((server) => server.replace(/:\d+$/, '').replace(/^\[|\]$/g, ''));
  const found = await Promise.all(
    hosts.map((host) =>
      lookup(host, { all: true }).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOTFOUND') throw error;
        return [];
      }),
    ),
  );
  return found.flat().map(({ address }) => address);
}
