import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { LOOPBACK } from '@countersign/local/ports';

export interface Wire {
  client: Socket;
  server: Socket;
}

/** Sees each message from a client. Answers true when it has taken over its delivery. */
export type Meddler = (message: Buffer, wire: Wire) => boolean;

/** Splits what one client sends into whole messages. */
type Framing = () => (chunk: Buffer) => Buffer[];

/** A TCP proxy on loopback: one member's path to one server. */
export class Link {
  meddler?: Meddler;
  private readonly wires = new Set<Wire>();
  private stalled = false;
  private readonly listener = createServer({ noDelay: true }, (client) => this.join(client));

  constructor(
    private readonly target: number,
    private readonly framing: Framing = () => (chunk) => [chunk],
  ) {}

  get port(): number {
    return (this.listener.address() as AddressInfo).port;
  }

  async open(): Promise<this> {
    await once(this.listener.listen(0, LOOPBACK), 'listening');
    return this;
  }

  /** Nothing passes either way, and neither end is told. */
  stall(): void {
    this.stalled = true;
    for (const { client, server } of this.wires) for (const socket of [client, server]) socket.pause();
  }

  /** What was sent meanwhile arrives late or, with `reset`, never. */
  heal({ reset = false } = {}): void {
    this.stalled = false;
    for (const { client, server } of this.wires)
      for (const socket of [client, server]) void (reset ? socket.destroy() : socket.resume());
  }

  close(): void {
    this.listener.close();
    this.heal({ reset: true });
  }

  private join(client: Socket): void {
    const server = connect({ host: LOOPBACK, port: this.target, noDelay: true });
    const wire = { client, server };
    const split = this.framing();
    this.wires.add(wire);
    client.on('data', (chunk) => {
      server.cork();
      for (const message of split(chunk)) if (!this.meddler?.(message, wire)) server.write(message);
      server.uncork();
    });
    server.on('data', (chunk) => client.write(chunk));
    client.on('end', () => server.end()).on('error', () => server.destroy());
    server.on('end', () => client.end()).on('error', () => client.destroy());
    server.on('close', () => this.wires.delete(wire));
    if (this.stalled) this.stall();
  }
}

/** A NATS client sends lines, and after PUB or HPUB a payload whose length ends the line. */
export const natsFraming: Framing = () => {
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    const messages = [];
    for (let lineEnd; (lineEnd = rest.indexOf('\r\n')) >= 0;) {
      const payload = /^H?PUB .* (\d+)$/.exec(rest.toString('latin1', 0, lineEnd))?.[1];
      const end = lineEnd + 2 + (payload === undefined ? 0 : Number(payload) + 2);
      if (end > rest.length) break;
      messages.push(rest.subarray(0, end));
      rest = rest.subarray(end);
    }
    return messages;
  };
};
