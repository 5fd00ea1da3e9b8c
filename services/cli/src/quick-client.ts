import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client } from '@countersign/client/client';
import { type HttpOptions, HttpTransport, type Wire } from '@countersign/client/http-transport';

/** A client on Node's own HTTP. The typed client's pool is faster under load, and takes 100 ms to start. */
export async function quickClient({ url, token, ...defaults }: HttpOptions): Promise<Client> {
  const server = new URL(url);
  const http = await (server.protocol === 'https:' ? import('node:https') : import('node:http'));
  const agent = new http.Agent({ keepAlive: true });
  const wire: Wire = {
    async exchange({ body, headersTimeout: timeout, ...options }) {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = http.request(server, { ...options, agent, timeout }, resolve);
        request.on('timeout', () => request.destroy(new Error('It took too long.')));
        request.on('error', reject).end(body);
      });
      return {
        status: response.statusCode ?? 0,
        type: String(response.headers['content-type']),
        text: await text(response),
      };
    },
    close: async () => agent.destroy(),
  };
  return new Client(new HttpTransport(server, token, wire), defaults);
}
