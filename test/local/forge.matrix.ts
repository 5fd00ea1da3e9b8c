import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { httpClient } from '@countersign/client/http';
import { reachServer } from '@countersign/local/background';
import { readConnection } from '@countersign/local/connection';
import { closedFolder } from '@countersign/local/testing/processes';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../support/cli';
import { expectEnded, family, killAll, procFile, serversOn } from './up-process';

const [TOKEN, SECRET] = ['hush-the-token', 'hush-the-webhook-secret'];
/** Another address of the loopback network stands for the one at which other hosts reach this machine. */
const OUTSIDE = '127.0.74.22';

it('runs the forge service for the data folder’s file, and keeps its secrets to it', { timeout: 240_000 }, async () => {
  const logins = new Set<string | undefined>();
  const gitea = createServer(({ headers }, response) => void (logins.add(headers.authorization), response.end('[]')));
  await once(gitea.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void gitea.close().closeAllConnections());
  const url = `http://127.0.0.1:${(gitea.address() as AddressInfo).port}`;
  const forges = JSON.stringify([
    { name: 'gitea', type: 'gitea', url, token: TOKEN, secret: SECRET, repositories: { shop: 'acme/shop' } },
  ]);

  const HOME = closedFolder();
  const [data, file] = [join(HOME, 'data'), join(HOME, 'data/forges.json')];
  const run = (args: string[], env = {}) => cli(args, { cwd: HOME, env: { HOME, COUNTERSIGN_DATA: data, ...env } });
  onTestFinished(async () => void (await run(['down'])));
  const processes = () => family(serversOn(data)[0]!);
  const knowing = () =>
    processes().flatMap(({ pid, command }) =>
      /hush|FORGES/.test(procFile(pid, 'environ')) ? (/(serve \w+|up) /.exec(command)?.[1] ?? command) : [],
    );
  mkdirSync(data);
  writeFileSync(file, forges, { mode: 0o644 });

  const { code, stdout, stderr } = await run(['up', '--background'], { COUNTERSIGN_FORGE_HOST: OUTSIDE });
  expect(code, stderr).toBe(0);
  const webhook = /Webhook +(\S+)/.exec(stdout)![1]!;
  expect(webhook).toMatch(new RegExp(`^http://${OUTSIDE}:\\d+/webhooks/gitea$`));
  const headers = {
    'x-gitea-event': 'push',
    'x-gitea-signature': createHmac('sha256', SECRET).update('{}').digest('hex'),
  };
  const deliver = async () => (await fetch(webhook, { method: 'POST', headers, body: '{}' })).status;
  expect(await deliver()).toBe(202);
  expect((await fetch(new URL('/v1/tasks', webhook))).status).toBe(404);
  await expect(fetch(readConnection(data)!.url.replace('127.0.0.1', OUTSIDE))).rejects.toThrow('fetch failed');
  expect(knowing()).toEqual(['serve forge']);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const admin = httpClient({ url: readConnection(data)!.url, token: readConnection(data)!.admin_token });
  await admin.call('register_repository', { name: 'shop', url: `${url}/acme/shop.git`, branch: 'main' });
  await admin.close();
  await expect.poll(() => [...logins], { timeout: 60_000 }).toContain(`token ${TOKEN}`);

  const [server] = serversOn(data);
  writeFileSync(file, forges.slice(0, -1));
  expect((await run(['up', '--background'])).stderr).toContain(`${file} is not JSON at line 1`);
  expect(serversOn(data)).toEqual([server]);

  rmSync(file);
  expect((await run(['up', '--background'], { COUNTERSIGN_FORGES: forges })).stdout).toContain(webhook);
  const crashed = processes();
  killAll(crashed.slice(0, 1));
  await expectEnded(crashed);
  // This is what a hook does.
  await reachServer(data, 120);
  expect(await deliver()).toBe(202);
  expect(knowing()).toEqual(['up', 'serve forge']);
  expect((await run(['doctor'])).stdout).toContain(`gitea, from COUNTERSIGN_FORGES. Webhooks go to ${webhook}`);

  const last = processes();
  expect((await run(['down'])).stdout).toContain('Pull requests get no check');
  await expectEnded(last);
  for (const log of readdirSync(join(data, 'logs')))
    expect(readFileSync(join(data, 'logs', log), 'utf8')).not.toContain('hush');
});
