import { Pool } from 'undici';
import { Client } from './client';
import { type HttpOptions, HttpTransport, type Wire } from './http-transport';

export function httpClient({ url, token, ...defaults }: HttpOptions): Client {
  const server = new URL(url);
  const pool = new Pool(server.origin);
  // undici's handler interface spares a stream for each answer, which is a third of the client's work.
  const exchange: Wire['exchange'] = (request) =>
    new Promise((resolve, reject) => {
      const answer = { status: 0, type: '', text: '' };
      const chunks: Buffer[] = [];
      pool.dispatch(request, {
        onRequestStart() {},
        onResponseStart(_, status, headers) {
          answer.status = status;
          answer.type = String(headers['content-type']);
        },
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd() {
          answer.text = Buffer.concat(chunks).toString();
          resolve(answer);
        },
        onResponseError: (_, error) => reject(error),
      });
    });
  return new Client(new HttpTransport(server, token, { exchange, close: () => pool.destroy() }), defaults);
}
