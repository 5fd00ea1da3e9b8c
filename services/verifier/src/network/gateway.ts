import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import type { Sandbox } from '@countersign/sandbox/sandbox';
import type { AddressGuard } from './address-guard';
import { covers, type Host, LOOPBACKS } from './hosts';
import { httpProxy, splice } from './http-proxy';
import { Names } from './names';
import { Outbound } from './outbound';
import type { Proxies } from './proxies';

/** Where a set-up finds its name server and its proxy. The port is one that no command could take for itself. */
export const GATEWAY = { host: '127.128.0.1', port: 808 };
/** SSH, HTTP, HTTPS and git. */
const USUAL_PORTS = [22, 80, 443, 9418];

interface Gateway {
  outbound: Outbound;
  close(): void;
}

/** The ports on which something listens on the worker now. */
async function listeningPorts(): Promise<number[]> {
  // A kernel without IPv6 has no second table.
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  return [...tables.join('').matchAll(/:(\w{4}) 0+:0000 0A /g)].map(([, port = '']) => parseInt(port, 16));
}

/** A pool that lists its whole loopback lends the ports in use there. The others stay free for the set-up's own servers. */
async function portsOf(allowed: Host[]): Promise<number[]> {
  const lendsLoopback = allowed.some((entry) => LOOPBACKS.some((host) => covers(entry, { host, port: 0 })));
  return [...allowed.flatMap(({ port }) => port ?? []), ...(lendsLoopback ? await listeningPorts() : [])];
}

/**
 * The only way out of a sandbox that has just its loopback. A program that heeds the proxy variables names its target.
 * Any other, such as Maven or Node's fetch, connects to the address that `Names` gave it, where the worker listens too.
 */
export async function openGateway(sandbox: Sandbox, guard: AddressGuard, proxies: Proxies): Promise<Gateway> {
  const ports = [GATEWAY.port, ...USUAL_PORTS, ...(await portsOf([...(guard.allowed ?? []), ...proxies.targets]))];
  const { tcp, udp } = await sandbox.listen({ tcp: [...new Set(ports)], udp: { address: GATEWAY.host, port: 53 } });
  const names = new Names();
  const outbound = new Outbound(guard, proxies);
  const proxy = httpProxy(outbound);

  function accept(inside: Socket): void {
    const address = inside.localAddress?.replace(/^::ffff:/, '') ?? '';
    // A program may try either loopback for a server that listens on the other.
    const host = names.nameAt(address) ?? (LOOPBACKS.includes(address) ? 'localhost' : address);
    const target = { host, port: inside.localPort ?? 0 };
    if (outbound.hold(inside).destroyed) return;
    inside.setNoDelay().allowHalfOpen = true;
    if ([GATEWAY, ...proxies.targets].some((each) => covers(each, target, address))) proxy.emit('connection', inside);
    else
      outbound.tunnel(target).then(
        (outside) => splice(inside, outside),
        () => inside.resetAndDestroy(),
      );
  }

  for (const server of tcp) server.on('connection', accept);
  udp.on('message', (query, { port, address }) => {
    const answer = names.answer(query);
    if (answer && port > 0) udp.send(answer, port, address);
  });
  // A connection that cannot be accepted, or an answer that cannot be sent, is the program's to try again.
  for (const socket of [udp, ...tcp]) socket.on('error', () => {});
  return {
    outbound,
    close() {
      for (const socket of [udp, ...tcp]) socket.close();
      outbound.close();
    },
  };
}
