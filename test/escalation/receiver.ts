import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

export const SECRET = `whsec_${Buffer.from('a test key of thirty-two bytes..').toString('base64')}`;

export interface Received {
  path: string;
  id: string;
  body: string;
  /** The payload, if the reference library accepts its signature. */
  verified(): { type: string; data: Record<string, unknown> };
}

/** A loopback server that keeps every request. It answers 204 unless the request's path has an entry in `answers`. */
export async function startReceiver() {
  const received: Received[] = [];
  const answers: Record<string, (response: ServerResponse, request: Received) => void> = {};
  const server = createServer(async (request, response) => {
    const [body, path, headers] = [await text(request), request.url!, request.headers as Record<string, string>];
    const verified = () => new Webhook(SECRET).verify(body, headers) as ReturnType<Received['verified']>;
    received.push({ path, id: headers['webhook-id']!, body, verified });
    if (answers[path]) answers[path](response, received.at(-1)!);
    else response.writeHead(204).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answers,
    about: (subject: string, path: string) =>
      received.filter((each) => each.path === path && each.body.includes(subject)),
    stop: () => server.close().closeAllConnections(),
  };
}
