import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { UsageError } from '../errors';

const PATIENCE_MINUTES = 10;

export interface Listener {
  port: number;
  /** The query that the browser comes back with. From a browser on another machine, the person pastes its address. */
  answerWith(state: string): Promise<string>;
  close(): void;
}

export async function listenForAnswer(): Promise<Listener> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const lines = createInterface({ input: process.stdin });
  const answerWith = (state: string): Promise<string> =>
    new Promise((resolve, reject) => {
      const take = (address: string): boolean => {
        const query = address.slice(address.indexOf('?') + 1).trim();
        const isOurs = new URLSearchParams(query).get('state') === state;
        if (isOurs) resolve(query);
        return isOurs;
      };
      server.on('request', ({ url = '' }, response) => {
        const isOurs = take(url);
        response.writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
        response.end(isOurs ? 'You can close this tab and go back to the terminal.' : 'That is not this sign-in.');
      });
      lines.on('line', (line) => take(line) || console.error('That is not the address at which this sign-in ended.'));
      const late = new UsageError(`Nobody signed in within ${PATIENCE_MINUTES} minutes.`);
      setTimeout(() => reject(late), PATIENCE_MINUTES * 60_000).unref();
    });
  return {
    port: (server.address() as AddressInfo).port,
    answerWith,
    close() {
      lines.close();
      process.stdin.destroy();
      server.close().closeAllConnections();
    },
  };
}
