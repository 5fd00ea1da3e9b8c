import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { Refused } from './address-guard';
import { targetOf } from './hosts';
import { type Connection, type Outbound, overTls } from './outbound';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|upgrade|expect)$/;
const endToEnd = ({ headers }: IncomingMessage): IncomingMessage['headers'] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

const statusFor = (error: unknown): number => (error instanceof Refused ? 403 : 502);

/** Carries bytes both ways. A connection that breaks outside is reset inside, so the program sees what happened. */
export function splice(inside: Socket, outside: Socket): void {
  if (inside.destroyed) return void outside.destroy();
  outside.on('error', () => (inside.writableEnded ? inside.destroy() : inside.resetAndDestroy()));
  inside.on('close', () => outside.destroySoon());
  inside.pipe(outside).pipe(inside);
}

async function forward(asked: IncomingMessage, response: ServerResponse, outbound: Outbound): Promise<void> {
  if (!/^https?:/i.test(asked.url ?? '')) return void response.writeHead(400).end();
  const url = new URL(asked.url ?? '');
  const target = targetOf(url);
  // Some libraries, such as axios, ask a proxy for an https address as they would for any other.
  const { socket, proxyHeaders }: Connection =
    url.protocol === 'https:'
      ? { socket: outbound.hold(overTls(await outbound.tunnel(target), target.host)) }
      : await outbound.forRequest(target);
  try {
    const passed = request({
      method: asked.method,
      path: `${proxyHeaders ? url.origin : ''}${url.pathname}${url.search}`,
      headers: { ...endToEnd(asked), ...proxyHeaders, host: url.host },
      createConnection: () => socket,
    });
    asked.pipe(passed.on('error', () => {}));
    response.on('close', () => socket.destroy());
    const [answer] = (await once(passed, 'response')) as [IncomingMessage];
    await pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer)));
  } finally {
    socket.destroy();
    // A server may answer before it has read the body, and the program must still be able to finish sending it.
    asked.unpipe().resume();
  }
}

async function tunnel({ url }: IncomingMessage, inside: Socket, head: Buffer, outbound: Outbound): Promise<void> {
  const outside = await outbound.tunnel(targetOf(new URL(`http://${url}`)));
  inside.write('HTTP/1.1 200 Connection established\r\n\r\n');
  outside.write(head);
  splice(inside, outside);
}

/** An HTTP proxy that listens nowhere. It is handed its connections. */
export function httpProxy(outbound: Outbound): Server {
  const server = createServer((asked, response) => {
    forward(asked, response, outbound).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(statusFor(error)).end();
    });
  });
  server.keepAliveTimeout = 0;
  return server.on('connect', (asked: IncomingMessage, inside: Socket, head: Buffer) => {
    tunnel(asked, inside, head, outbound).catch((error: unknown) => {
      inside
        .end(`HTTP/1.1 ${statusFor(error)} ${STATUS_CODES[statusFor(error)]}\r\ncontent-length: 0\r\n\r\n`)
        .resume();
    });
  });
}
