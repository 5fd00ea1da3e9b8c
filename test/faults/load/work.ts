import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Client } from '@countersign/client/client';
import type { Input } from '@countersign/contracts/operations';
import { LOOPBACK } from '@countersign/local/ports';
import { makeRepository } from '@countersign/verifier/testing/repository';

/** A kind of task. Whether a claim is true follows from its commit alone, so it is the same whenever it is checked. */
export interface Work {
  terms: Partial<Input<'create_task'>>;
  commitFor(truth: boolean): string;
}

export type Works = Awaited<ReturnType<typeof openWorks>>;

const [DEPLOYED, STALE] = ['a'.repeat(40), 'b'.repeat(40)];
/** Slow answers keep runs under way, for a fault to hit. */
const SLOW_MS = 300;

export async function openWorks(admin: Client, folder: string) {
  const server = createServer(({ url = '' }, response) => {
    const answer = () => response.writeHead(url.endsWith(DEPLOYED) ? 200 : 404).end();
    if (url.startsWith('/slow')) setTimeout(answer, SLOW_MS);
    else answer();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const outside = (type: 'http' | 'command', command: string): Work => ({
    terms: { verification_steps: [{ type, command, timeout: 10 }] },
    commitFor: (truth) => (truth ? DEPLOYED : STALE),
  });

  mkdirSync(join(folder, 'shop'));
  const shop = await makeRepository(join(folder, 'shop'), { 'price.txt': '1\n' });
  const [right, wrong] = await Promise.all(['2\n', '3\n'].map((price) => shop.commit({ 'price.txt': price })));
  await shop.git('branch', 'right', right!);
  await shop.git('branch', 'wrong', wrong!);
  await admin.call('register_repository', { name: 'shop', url: shop.url });
  const checkout: Work = {
    terms: {
      repository: { name: 'shop', base: shop.base },
      verification_steps: [{ type: 'command', command: 'grep -qx 2 price.txt' }],
    },
    commitFor: (truth) => (truth ? right! : wrong!),
  };

  return {
    http: outside('http', `${origin}/{{commit}}`),
    slow: outside('http', `${origin}/slow/{{commit}}`),
    command: outside('command', `test {{commit}} = ${DEPLOYED}`),
    checkout,
    close: () => server.close().closeAllConnections(),
  };
}
