import type { DispatchedStep } from '@countersign/contracts/run';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AddressGuard } from '../network/address-guard';
import { step } from '../testing/context';
import { listen } from '../testing/server';
import { HttpClient } from './http-client';
import { runHttpStep } from './http-step';

function get(url: string, fields: Partial<DispatchedStep> = {}, guard = new AddressGuard([])) {
  const client = new HttpClient(guard);
  onTestFinished(() => client.close());
  return runHttpStep(step(url, { type: 'http', ...fields }), 'abc123', client);
}

const redirectingTo = (location: string) => listen((_request, response) => response.writeHead(302, { location }).end());

describe('an HTTP step', () => {
  it('catches a stale deploy', async () => {
    const { url } = await listen((request, response) => response.end(JSON.stringify({ path: request.url, at: 'old' })));
    expect((await get(`${url}/v?c={{commit}}`, { expect: 'json:/path=/v?c=abc123' })).status).toBe('passed');
    expect(await get(url, { expect: 'json:/at={{commit}}' })).toMatchObject({
      status: 'failed',
      expected: 'json:/at=abc123',
      actual: '/at="old"',
    });
  });

  it('follows redirects unless it expects one, and keeps a login from the next server', async () => {
    const target = await listen((request, response) => response.end(`login ${request.headers.authorization}`));
    const { url } = await redirectingTo(target.url);
    const login = (address: string) => address.replace('//', '//a:b%40@');
    expect((await get(login(target.url), { expect: 'contains:login Basic YTpiQA==' })).status).toBe('passed');
    expect((await get(login(url), { expect: 'contains:login undefined' })).status).toBe('passed');
    expect((await get(url, { expect: 'status_code:302' })).status).toBe('passed');
    expect((await get((await redirectingTo('/')).url)).actual).toBe('more than 10 redirects');
    expect((await get((await redirectingTo('ftp://127.0.0.1/')).url)).actual).toContain('not HTTP');
  });

  it('fails on a refused connection, a body that never ends and one that is too large', async () => {
    const endless = await listen((_request, response) => response.write('.'));
    expect(await get(endless.url, { timeout: 0.1 })).toMatchObject({
      status: 'failed',
      actual: 'no answer within 0.1 s',
    });
    const huge = await listen((_request, response) => response.end(Buffer.alloc(17 << 20)));
    expect((await get(huge.url)).actual).toContain('larger than 16 MiB');
    endless.close();
    expect(await get(endless.url)).toMatchObject({ status: 'failed', actual: expect.stringContaining('ECONNREFUSED') });
  });

  it('asks again when a connection is dropped before the answer', async () => {
    let requests = 0;
    const { url } = await listen((request, response) => (requests++ === 0 ? request.socket.destroy() : response.end()));
    expect((await get(url)).status).toBe('passed');
  });

  it('shows the body to the assigner, and not to a maker', async () => {
    const { url } = await listen((_request, response) => response.writeHead(500).end('internal page'));
    expect(await get(url)).toMatchObject({ expected: 'a 2xx status', actual: 'status 500', log: 'internal page' });
    expect(JSON.stringify(await get(url, { by_maker: true, expect: 'contains:x' }))).not.toContain('internal');
  });
});

describe('the address guard', () => {
  it("keeps a step from Countersign's own servers, by any name and through a redirect", async () => {
    let reached = 0;
    const own = await listen((_request, response) => response.end(String(reached++)));
    const hosts = ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'];
    for (const url of [...hosts.map((host) => `http://${host}:${own.port}`), (await redirectingTo(own.url)).url]) {
      const result = await get(url, {}, new AddressGuard([`localhost:${own.port}`]));
      expect(result).toMatchObject({ status: 'failed', actual: expect.stringContaining("Countersign's own servers") });
    }
    expect(reached).toBe(0);
  });

  it("keeps a maker's step from the worker's loopback, also through a redirect from a host that the pool lists", async () => {
    let reached = 0;
    const closed = await listen((_request, response) => response.end(String(reached++)));
    const listed = await redirectingTo(closed.url);
    for (const url of [closed.url, listed.url]) {
      const refused = get(url, { by_maker: true }, new AddressGuard([], [{ host: '127.0.0.1', port: listed.port }]));
      await expect(refused).rejects.toThrow(`COUNTERSIGN_ALLOW_HOSTS=127.0.0.1:${closed.port}`);
    }
    expect(reached).toBe(0);
  });
});
