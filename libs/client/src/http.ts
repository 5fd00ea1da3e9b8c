import { Pool } from 'undici';
import { Client } from './client';
import { type HttpOptions, HttpTransport, type Wire } from './http-transport';

export function httpClient({ url, token, ...defaults }: HttpOptions): Client {
  const server = new URL(url);
  const pool = new Pool(server.origin);
  const wire: Wire = {
    async exchange(request) {
      const { statusCode, headers, body } = await pool.request(request);
      return { status: statusCode, type: String(headers['content-type']), text: await body.text() };
    },
    close: () => pool.destroy(),
  };
  return new Client(new HttpTransport(server, token, wire), defaults);
}
