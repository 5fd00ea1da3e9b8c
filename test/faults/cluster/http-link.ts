import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { LOOPBACK } from '@countersign/local/ports';

export interface Exchange {
  method: string;
  response: ServerResponse;
  /** Delivers the request and returns its answer. */
  pass(): Promise<void>;
  /** Delivers the request, as often as it is called, and keeps the answer from its sender. */
  deliver(): Promise<void>;
}

/** An HTTP proxy on loopback, for faults that concern whole requests. */
export class HttpLink {
  /** Takes over each request. */
  meddler?: (exchange: Exchange) => unknown;
  private readonly listener = createServer((incoming, response) =>
    this.take(incoming, response).catch(() => response.destroy()),
  );

  /** `target` gives the port for each delivery. */
  constructor(private readonly target: () => number) {}

  get url(): string {
    return `http://${LOOPBACK}:${(this.listener.address() as AddressInfo).port}`;
  }

  async open(): Promise<this> {
    await once(this.listener.listen(0, LOOPBACK), 'listening');
    return this;
  }

  close(): void {
    this.listener.close().closeAllConnections();
  }

  private async take(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path, headers } = incoming;
    const body = await buffer(incoming);
    const send = async (): Promise<[IncomingMessage, Buffer]> => {
      const outgoing = request({ host: LOOPBACK, port: this.target(), method, path, headers, agent: false });
      const [answer] = await once(outgoing.on('error', () => {}).end(body), 'response');
      return [answer, await buffer(answer)];
    };
    const pass = async (): Promise<void> => {
      const [answer, content] = await send();
      response.writeHead(answer.statusCode!, answer.headers).end(content);
    };
    const deliver = async (): Promise<void> => void (await send().catch(() => {}));
    await (this.meddler ? this.meddler({ method, response, pass, deliver }) : pass());
  }
}
