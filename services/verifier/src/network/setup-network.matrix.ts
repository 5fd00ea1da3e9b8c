import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { PoolSettings } from '../settings';
import { step, testContext } from '../testing/context';
import type { Files } from '../testing/repository';
import { listen } from '../testing/server';

// No resolver is asked. Names under `inner.test` are the worker's loopback, and no other exists.
vi.mock('node:dns/promises', () => ({
  async lookup(host: string) {
    if (/^(::|[\d.]+$)/.test(host)) return [{ address: host }];
    if (/(^localhost|inner\.test)$/.test(host)) return [{ address: '127.0.0.1' }];
    throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${host}`), { code: 'ENOTFOUND' });
  },
}));
vi.setConfig({ testTimeout: 120_000 });

/**
 * Node's fetch heeds no proxy variable, and curl does. Each prints the body, or that there was none. In Node 20, a fetch
 * whose connection is closed at once may never settle.
 */
const fetching = (url: string) =>
  `node -e 'let body = "none"; process.on("exit", () => console.log(body));
    fetch("${url}").then(async (answer) => (body = await answer.text()), () => {})'`;
const curling = (url: string, options = '') => `{ curl -sfL ${options} '${url}' || printf none; echo; }`;

async function pool(variables: Record<string, string>, settings: Partial<PoolSettings> = {}) {
  const context = await testContext({ environment: { PATH: process.env.PATH, ...variables }, ...settings });
  onTestFinished(context.close);
  async function setUp(setup: string, base: Files = {}, change: Files = { changed: '' }) {
    const repository = await context.repository({ file: '', ...base });
    const claim = repository.claim(await repository.commit(change), { setup });
    const source = await context.mirrors.open(claim, new AbortController().signal);
    return context.checkouts.create(source, source.head).finally(source.release);
  }
  /** Runs commands as one set-up, and answers the line that each printed. */
  const outputs = async (commands: string[]) =>
    (await (await setUp(`{\n${commands.join('\n')}\n} > seen`)).read('seen'))?.trimEnd().split('\n');
  return { context, setUp, outputs };
}

async function counting(body: string) {
  const requests: string[] = [];
  const server = await listen((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    request.resume().on('end', () => response.end(body));
  });
  return { ...server, requests };
}

it("reaches the configured registry and nothing else on the worker's loopback", async () => {
  const closed = await counting('secret');
  const registry = await listen(({ url }, response) =>
    url === '/away' ? response.writeHead(302, { location: closed.url }).end() : response.end('package'),
  );
  const { outputs } = await pool({ npm_config_registry: registry.url });
  const proxied = "--noproxy ''";
  const open = ['127.0.0.1', 'localhost', 'a.inner.test'].map((host) => `http://${host}:${registry.port}`);
  const shut = [
    ...['127.0.0.1', 'localhost', '0.0.0.0', '2130706433', '[::ffff:127.0.0.1]', 'a.inner.test'].map(
      (host) => `http://${host}:${closed.port}`,
    ),
    `${registry.url}/away`,
  ];
  const everyWay = (url: string) => [fetching(url), curling(url, proxied), curling(url, `${proxied} --proxytunnel`)];
  expect(await outputs(open.flatMap(everyWay))).toEqual(Array(open.length * 3).fill('package'));
  expect(await outputs(shut.flatMap(everyWay))).toEqual(Array(shut.length * 3).fill('none'));
  expect(closed.requests).toEqual([]);
});

it("reaches what the pool lists, never one of Countersign's servers, and keeps a loopback for its own", async () => {
  const [listed, ours] = [await counting('listed'), await counting('ours')];
  const { outputs } = await pool({}, { allowHosts: ['127.0.0.0/8'], ownServers: [`localhost:${ours.port}`] });
  const serving = `node -e 'const s = http.createServer((_, r) => r.end("own\\n")).listen(0, () =>
    child_process.spawn("curl", ["-s", "localhost:" + s.address().port], { stdio: "inherit" }).on("exit", process.exit))'`;
  const upload = `head -c 3000000 /dev/zero | ${curling(`http://a.inner.test:${listed.port}/up`, '-T -')}`;
  expect(await outputs([fetching(listed.url), fetching(ours.url), serving, upload])).toEqual([
    'listed',
    'none',
    'own',
    'listed',
  ]);
  expect([listed.requests, ours.requests]).toEqual([['GET /', 'PUT /up'], []]);
});

it("goes through the operator's proxy, which is no way round the rule", async () => {
  const closed = await counting('secret');
  const asked: string[] = [];
  const proxy = createServer(({ url, headers }, response) => {
    asked.push(`${url} ${headers['proxy-authorization']}`);
    response.end('forwarded');
  }).on('connect', ({ url, headers }, socket) => {
    asked.push(`${url} ${headers['proxy-authorization']}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\ntunnelled'));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const variables = { HTTP_PROXY: `http://a:b@${address}`, HTTPS_PROXY: `http://${address}` };
  const { outputs } = await pool(variables, { setupEnv: ['HTTP_PROXY'] });
  expect(
    await outputs([
      curling('http://public.test/a?b'),
      curling('http://public.test:8443', '--proxytunnel'),
      fetching('http://public.test'),
      curling('http://public.test/named', `--proxy ${address}`),
      curling(closed.url, `--noproxy '' --proxy ${address}`),
      curling(`http://a.inner.test:${closed.port}`),
      'env | grep -c a:b@ || true',
    ]),
  ).toEqual(['forwarded', 'tunnelled', 'tunnelled', 'forwarded', 'none', 'none', '0']);
  expect(asked).toEqual([
    'http://public.test/a?b Basic YTpi',
    'public.test:8443 undefined',
    'public.test:80 Basic YTpi',
    'http://public.test/named Basic YTpi',
  ]);
  expect(closed.requests).toEqual([]);
});

it('names what was refused, and charges it to whoever asked for it', async () => {
  const closed = await counting('secret');
  const down = await counting('');
  down.close();
  const { setUp } = await pool({ GOPROXY: down.url });
  const failure = (base: string, claim: string) =>
    setUp('sh install', { install: base }, { install: `${claim}\n` }).catch((error) => error);
  const direct = `node -e 'fetch("${closed.url}", { method: "DELETE" })'`;
  const silent = `curl -sf http://a.inner.test:${closed.port}`;

  const [own, shared, away, silenced] = [
    await failure('true', direct),
    await failure(silent, silent),
    await failure('true', 'curl -sSf https://gone.test || { echo no gone.test; false; }'),
    await failure('true', 'curl -sf $GOPROXY'),
  ];
  expect(own).toBeInstanceOf(ClaimFailed);
  expect(own.message).toContain(`COUNTERSIGN_ALLOW_HOSTS=127.0.0.1:${closed.port}`);
  expect(shared).toBeInstanceOf(Inconclusive);
  expect(shared.message).toContain(`COUNTERSIGN_ALLOW_HOSTS=a.inner.test:${closed.port}`);
  expect(away).toBeInstanceOf(Inconclusive);
  expect(away.message).toContain('could not reach gone.test:443 (ENOTFOUND)');
  expect(silenced).toBeInstanceOf(Inconclusive);
  expect(closed.requests).toEqual([]);
});

it("holds a maker's HTTP step to the same rule, even over a connection that an assigner's left open", async () => {
  const [closed, listed] = [await counting('secret'), await counting('listed')];
  const { context } = await pool({}, { allowHosts: [`localhost:${listed.port}`] });
  const get = (url: string, by_maker: boolean) => context.steps.run(step(url, { type: 'http', by_maker }), {});
  expect((await get(closed.url, false)).status).toBe('passed');
  await expect(get(closed.url, true)).rejects.toThrow(Inconclusive);
  expect((await get(listed.url, true)).status).toBe('passed');
  expect(closed.requests).toHaveLength(1);
});
