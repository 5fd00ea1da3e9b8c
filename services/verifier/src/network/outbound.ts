import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { type AddressGuard, addressesOf, isLoopback, pinnedTo, Refused } from './address-guard';
import { basicAuthorization, LOOPBACKS, spell, type Target, targetOf } from './hosts';
import type { Proxies } from './proxies';

const CONNECT_MS = 30_000;
/** Node's own 250 ms would give up on a distant host's IPv4 address, for an IPv6 one that the worker may not reach. */
const ATTEMPT_MS = 2000;
const LOOKUP_MS = 60_000;
/** A set-up's connections use the worker's descriptors. */
const MAX_SOCKETS = 2048;
const MAX_NOTED = 5;

export interface Connection {
  socket: Socket;
  /** Given when the socket leads to the operator's proxy: the headers that a request to it needs. */
  proxyHeaders?: Record<string, string>;
}

export const overTls = (socket: Socket, host: string): Socket =>
  connectTls({ socket, host, ...(!isIP(host) && { servername: host }) });

/** Makes the worker's connections on behalf of one set-up, and notes those that it could not make. */
export class Outbound {
  readonly refused = new Map<string, Refused>();
  /** Why hosts that the rule allows could not be reached. */
  readonly faults = new Map<string, { host: string; reason: string }>();
  private readonly sockets = new Set<Socket>();
  /** Lookups are shared, since a resolver that was asked for each of pnpm's connections dropped some for 5 s. */
  private readonly lookups = new LRUCache<string, Promise<string[]>>({ max: 1000, ttl: LOOKUP_MS });
  private opening = 0;
  private closed = false;

  constructor(
    private readonly guard: AddressGuard,
    private readonly proxies: Proxies,
  ) {}

  /** Counts a socket towards the limit, and ends it with the set-up. */
  hold(socket: Socket): Socket {
    this.sockets.add(socket);
    socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
    if (this.closed || this.sockets.size > MAX_SOCKETS) socket.destroy(new Error('too many connections'));
    return socket;
  }

  /** A connection for one request in plain HTTP. */
  forRequest(target: Target): Promise<Connection> {
    return this.noting(target, () => this.open(target, 'http'));
  }

  /** A connection that carries anything to the target. */
  tunnel(target: Target): Promise<Socket> {
    return this.noting(target, async () => {
      const { socket, proxyHeaders } = await this.open(target, target.port === 80 ? 'http' : 'https');
      if (!proxyHeaders) return socket;
      const [path, createConnection] = [spell(target), (): Socket => socket];
      const asking = request({ method: 'CONNECT', path, headers: { ...proxyHeaders, host: path }, createConnection });
      const [{ statusCode }, , head] = (await once(asking.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
      if (statusCode === 200) {
        socket.unshift(head);
        return socket;
      }
      socket.destroy();
      throw new Error(`the proxy answered ${statusCode}`);
    });
  }

  /** Notes a target that the set-up may have tried by itself, if the rule refuses it. */
  async check(target: Target): Promise<void> {
    await this.noting(target, async () => this.guard.admit(target, await this.resolve(target.host))).catch(() => {});
  }

  close(): void {
    this.closed = true;
    for (const socket of this.sockets) socket.destroy();
  }

  private async noting<Result>(target: Target, attempt: () => Promise<Result>): Promise<Result> {
    try {
      if (++this.opening > MAX_SOCKETS) throw new Error('too many connections');
      return await attempt();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (error instanceof Refused) {
        if (this.refused.size < MAX_NOTED) this.refused.set(spell(target), error);
      } else if (this.faults.size < MAX_NOTED && !this.closed) {
        this.faults.set(spell(target), { host: target.host, reason: code ?? message });
      }
      throw error;
    } finally {
      this.opening--;
    }
  }

  private async open(target: Target, scheme: 'http' | 'https'): Promise<Connection> {
    const proxy = this.proxies.for(target, scheme);
    if (!proxy)
      return { socket: await this.dial(target, await this.guard.admit(target, await this.resolve(target.host))) };

    // A name that only the proxy can resolve is left to it.
    const addresses = await this.resolve(target.host).catch(() => []);
    const admitted = await this.guard.admit(target, addresses);
    // The proxy has another loopback, and could choose an address that was not admitted.
    if (admitted.some(isLoopback) || admitted.length < addresses.length)
      return { socket: await this.dial(target, admitted) };
    const hop = targetOf(proxy);
    const socket = await this.dial(hop, await this.resolve(hop.host));
    return {
      socket: proxy.protocol === 'https:' ? this.hold(overTls(socket, hop.host)) : socket,
      proxyHeaders: proxy.username ? { 'proxy-authorization': basicAuthorization(proxy) } : {},
    };
  }

  private async resolve(host: string): Promise<string[]> {
    if (/(^|\.)localhost$/.test(host)) return LOOPBACKS;
    const lookup = this.lookups.get(host) ?? addressesOf(host);
    this.lookups.set(host, lookup, { noUpdateTTL: true });
    return lookup.catch((error: unknown) => {
      // A program's next try deserves a new lookup, unless a proxy is there to do without one.
      if (this.proxies.targets.length === 0) this.lookups.delete(host);
      throw error;
    });
  }

  private async dial(target: Target, addresses: string[]): Promise<Socket> {
    const options = { allowHalfOpen: true, noDelay: true, autoSelectFamilyAttemptTimeout: ATTEMPT_MS };
    const socket = this.hold(connect({ ...target, ...pinnedTo(addresses), ...options }));
    const timer = setTimeout(() => socket.destroy(new Error('no answer')), CONNECT_MS).unref();
    await once(socket, 'connect').finally(() => clearTimeout(timer));
    return socket;
  }
}
