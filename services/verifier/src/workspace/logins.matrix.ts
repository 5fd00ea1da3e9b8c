import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { type Login, Logins } from '@countersign/repo/git/logins';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { type TestContext, testContext } from '../testing/context';
import { digestOf, pointerTo, serveForge } from '../testing/forge';
import type { Files } from '../testing/repository';
import { listen } from '../testing/server';
import type { Claim } from './mirrors';

const LOGIN = { username: 'builder', password: 'open-sesame-4711' };
const { signal } = new AbortController();
const HOME = mkdtempSync(join(tmpdir(), 'countersign-home-'));
let context: TestContext;

beforeAll(async () => {
  writeFileSync(join(HOME, '.gitconfig'), '[credential]\nhelper = store\n');
  context = await testContext({ environment: { PATH: process.env.PATH, HOME } });
});
afterAll(() => context.close().finally(() => rmSync(HOME, { recursive: true })));

async function served(password: string | undefined, files: Files = { a: '' }) {
  const shop = await context.repository(files);
  const forge = await serveForge(context.folder, password);
  const url = `${forge.url}/${encodeURI(basename(shop.url))}`;
  return { shop, forge, url, claim: async (name = 'b') => shop.claim(await shop.commit({ [name]: '1' }), { url }) };
}

const asking = (login?: Login) => vi.fn(async () => login);
const open = async (claim: Claim, logins: Logins) =>
  (await context.mirrors.using(logins).open(claim, signal)).release();

it('asks for no login where none is needed', async () => {
  const ask = asking(LOGIN);
  await open(await (await served(undefined)).claim(), new Logins(ask));
  expect(ask).not.toHaveBeenCalled();
});

it('fetches a private repository and its large files with one login, which is on no disk and in no sandbox', async () => {
  const { forge, url, claim } = await served(LOGIN.password, {
    '.gitattributes': 'a filter=lfs',
    a: pointerTo('large'),
  });
  forge.large.set(digestOf('large'), 'large');
  const ask = asking(LOGIN);
  const source = await context.mirrors.using(new Logins(ask)).open(await claim(), signal);
  const checkout = await context.checkouts.create(source, source.head);
  const { stdout } = await checkout.run({ command: 'cat a; env; git config --list', timeoutSeconds: 30 });
  const spellings = [LOGIN.password, btoa(`${LOGIN.username}:${LOGIN.password}`)];
  const search = () => execFileSync('grep', ['-rlsF', spellings.join('\n'), context.folder, HOME]);
  expect(search).toThrow(expect.objectContaining({ stdout: Buffer.from('') }));
  await Promise.all([checkout.dispose(), source.release()]);
  expect(stdout).toMatch(/^large/);
  for (const spelling of spellings) expect(stdout).not.toContain(spelling);
  expect(existsSync(join(HOME, '.git-credentials'))).toBe(false);
  expect(ask.mock.calls).toEqual([[url]]);
});

it('asks again once a login is refused, and lends none to the next job', async () => {
  const { claim } = await served(LOGIN.password);
  const ask = vi.fn(async () => ({ ...LOGIN, password: 'expired' }));
  const logins = new Logins(ask);
  await expect(open(await claim(), logins)).rejects.toThrow('Could not fetch from shop');
  ask.mockResolvedValue(LOGIN);
  await open(await claim('c'), logins);
  await expect(open(await claim('d'), new Logins(asking()))).rejects.toThrow('could not read Username');
});

it('says why there is no login, and blames no claim', async () => {
  const { claim } = await served(LOGIN.password);
  const logins = new Logins(() => Promise.reject(new Error('The forge is away.')));
  const error = await open(await claim(), logins).catch((error: Error) => error);
  expect(error?.constructor.name).toBe('Inconclusive');
  expect(error?.message).toContain('No login for it could be had: The forge is away.');
});

it('follows no redirect with a login', async () => {
  const { forge, shop, url, claim } = await served(undefined);
  const moved = await listen(({ url: path, headers }, response) => {
    response.writeHead(headers.authorization ? 301 : 401, { location: forge.url + path }).end();
  });
  const there = shop.claim((await claim()).commit!, { url: url.replace(forge.url, moved.url) });
  await expect(open(there, new Logins(asking(LOGIN)))).rejects.toThrow('301');
  expect(forge.requests).toEqual([]);
});
