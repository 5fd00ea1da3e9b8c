import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exchangedToken } from '@countersign/client/exchanged-token';
import { httpClient } from '@countersign/client/http';
import { natsClient } from '@countersign/client/nats';
import { tokenFromFile, type TokenSource } from '@countersign/client/token-source';
import { newToken, tokenId } from '@countersign/contracts/token';
import { UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchBrowser, newTab } from '../inspector/browser';
import { cli } from '../support/cli';
import { type Stack, startStack } from '../support/stack';
import { createTask } from '../support/tasks';
import { AUDIENCE, CLIENT, newKey, startIssuer, visit } from './issuer';

const [corp, cluster, ci] = await Promise.all([startIssuer(), startIssuer(), startIssuer()]);
const ISSUERS = [
  {
    name: 'corp',
    url: corp.url,
    ...CLIENT,
    audience: AUDIENCE,
    actor: '{email}',
    grants: [
      { when: { groups: 'staff' }, roles: ['viewer'] },
      { when: { groups: 'leads' }, roles: ['assigner'] },
      { when: { groups: 'payments' }, projects: { payments: ['assigner'] } },
    ],
  },
  {
    name: 'k8s',
    url: cluster.url,
    audience: AUDIENCE,
    require: { sub: ['system:serviceaccount:agents:*', CLIENT.client_id] },
    grants: [{ roles: ['worker'] }],
  },
  { name: 'ci', url: ci.url, audience: AUDIENCE, require: { groups: 'builders' }, grants: [{ roles: ['viewer'] }] },
];
const pod = (name: string, claims = {}) => cluster.sign({ sub: `system:serviceaccount:agents:${name}`, ...claims });

let stack: Stack, second: string;

beforeAll(async () => {
  stack = await startStack({ env: { COUNTERSIGN_ISSUERS: JSON.stringify(ISSUERS) } });
  second = (await stack.start('tasks', { COUNTERSIGN_PUBLIC_URL: stack.url })).url;
  corp.allowRedirect(`${stack.url}/sign-in/corp/callback`);
});
afterAll(() => Promise.all([stack?.stop(), corp.stop(), cluster.stop(), ci.stop()]));

async function send(path: string, token = '', body?: object, url = stack.url) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  return { ...(await response.json()), http: response.status };
}
const me = (token: string, url?: string) => send('/v1/me', token, undefined, url);
const refused = (why: string, http = 401) => ({ http, detail: expect.stringContaining(why) });
const failure = (call: Promise<unknown>) =>
  call.then(
    () => 'answered',
    (error) => `${error.code}: ${error.message}`,
  );
const head = async () => (await stack.sql.query('SELECT max(position)::int AS at FROM countersign.events')).rows[0].at;

async function overNats(token: TokenSource) {
  const client = await natsClient({ url: stack.nats.urls.orchestrator, token });
  onTestFinished(() => client.close());
  return client;
}

/** It has begun once its first frame is there. `ended` settles when the server ends it. */
async function openStream(token: string, url: string) {
  const response = await fetch(`${url}/v1/events/stream?type=task.regressed`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(response.status).toBe(200);
  return { ended: response.text().catch(() => '') };
}

describe('tokens', () => {
  it('expire, through HTTP, NATS, a session and an open wait', async () => {
    const { token } = await stack.admin.call('create_actor', { name: 'brief', roles: ['viewer'], expires_in: 2 });
    const [{ secret }, waited] = await Promise.all([
      send('/session', '', { token }),
      send('/v1/events?type=task.regressed&wait=3600', token),
    ]);
    expect(waited).toMatchObject(refused('The token expired at 20'));
    expect(await me(token!, second)).toMatchObject(refused('expired at'));
    expect(await me(secret)).toMatchObject(refused('expired at'));
    expect(await send('/mcp', token, {})).toMatchObject(refused('expired at'));
    expect(await failure((await overNats(token!)).call('whoami', {}))).toMatch(/^E_UNAUTHENTICATED.*expired at/);
  });

  it('say whether they are missing, unknown or revoked', async () => {
    const { token } = await stack.actor('gone', ['viewer']);
    await stack.admin.call('revoke_token', { token_id: tokenId(token) });
    expect(await me('')).toMatchObject(refused('no bearer token'));
    expect(await me(newToken())).toMatchObject(refused('is unknown'));
    expect(await me(token, second)).toMatchObject(refused('was revoked'));
  });

  it('held to a task see and do nothing else, even an admin’s', async () => {
    const [own, other] = [await createTask(stack.admin), await createTask(stack.admin)];
    await stack.admin.call('register_repository', { name: 'unrelated', url: '/unrelated' });
    const boss = await stack.actor('boss', ['admin']);
    const token = (await stack.admin.call('issue_token', { name: 'boss', task_id: own.id })).token!;

    for (const held of [stack.client(token, second), await overNats(token)]) {
      expect(await held.call('get_task', { task_id: own.id })).toMatchObject({ id: own.id });
      expect((await held.call('list_events', {})).events.map(({ subject }) => subject)).toEqual([own.id]);
      expect((await held.call('list_tasks', {})).tasks.map(({ id }) => id)).toEqual([own.id]);
      expect(await held.call('list_repositories', {})).toEqual({ repositories: [] });
      for (const operation of ['get_task', 'cancel_task', 'list_events'] as const)
        expect(await failure(held.call(operation, { task_id: other.id }))).toBe(
          `E_NOT_FOUND: There is no task ${other.id}.`,
        );
      for (const call of [
        held.call('search_events', {}),
        held.call('list_actors', {}),
        held.call('create_sign_in_link', {}),
        held.call('issue_token', { name: 'boss' }),
        held.call('revoke_token', { token_id: tokenId(boss.token) }),
        createTask(held),
      ].map(failure))
        expect(await call).toMatch(/^E_FORBIDDEN: This token is held to the task/);
    }
    expect(await send('/session', '', { token })).toMatchObject(refused('held to the task', 403));
    const overMcp = await fetch(`${stack.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${token}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'get_task', arguments: { task_id: other.id } },
      }),
    });
    expect(await overMcp.text()).toContain(`There is no task ${other.id}`);

    expect(
      await cli(['claim', own.id, '-m', 'Done', '--wait', '0', '--json'], { url: stack.url, token }),
    ).toMatchObject({
      stdout: expect.stringContaining('"status": "claimed"'),
    });
    expect(await stack.client(token).call('rotate_token', {})).toMatchObject({ task_id: own.id });
  });

  it('are rotated in their file by the command line, and by no session', async () => {
    const { token } = await stack.actor('turner', ['viewer']);
    const { secret } = await send('/session', '', { token });
    expect(await send('/v1/me/token-rotations', secret, {})).toMatchObject(refused('not a session', 403));

    const file = join(stack.folder, 'token');
    writeFileSync(file, `${token}\n`, { mode: 0o600 });
    const { stdout } = await cli(['rotate'], { url: stack.url, env: { COUNTERSIGN_TOKEN_FILE: file } });
    const fresh = readFileSync(file, 'utf8').trim();
    expect(stdout).toBe(`${file} holds the new token, with the id ${tokenId(fresh)}.\n`);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect([await me(fresh), await me(token)]).toMatchObject([{ name: 'turner' }, refused('was revoked')]);
  });

  it('open sessions whose links, and the sessions from those, end with them', async () => {
    const { token } = await stack.actor('browser', ['viewer']);
    const linkOf = async (bearer: string) => (await send('/v1/sign-in-links', bearer, {})).url.split('link=')[1];
    const through = async (bearer: string) => send('/session', '', { link: await linkOf(bearer) }, second);
    const [first, apart] = [await through(token), await through(token)];
    const child = await through(first.secret);
    const grandchild = await through(child.secret);
    const link = await linkOf(first.secret);
    expect([child.expires_at, grandchild.expires_at]).toEqual([first.expires_at, first.expires_at]);
    expect(await me(grandchild.secret)).toMatchObject({ name: 'browser' });

    await fetch(`${stack.url}/session`, { method: 'DELETE', headers: { authorization: `Bearer ${first.secret}` } });
    for (const { secret } of [child, grandchild]) expect(await me(secret)).toMatchObject(refused('session has ended'));
    expect(await send('/session', '', { link })).toMatchObject({ http: 401 });
    expect(await me(apart.secret)).toMatchObject({ name: 'browser' });
  });

  it('are listed with their last use, which writes no event, to their holder and to admins', async () => {
    const user = await stack.actor('user', ['viewer']);
    const { token_id, expires_at } = await stack.admin.call('issue_token', { name: 'user', expires_in: '1h' });
    const before = await head();
    expect(await failure(user.call('list_tokens', { name: 'admin' }))).toMatch(/^E_FORBIDDEN/);
    expect((await user.call('list_tokens', { name: 'user' })).tokens).toEqual([
      {
        token_id: tokenId(user.token),
        issued_at: expect.any(String),
        issued_by: 'admin',
        last_used_at: expect.any(String),
      },
      { token_id, issued_at: expect.any(String), issued_by: 'admin', expires_at },
    ]);
    const elsewhere = await stack.client(stack.admin.token, second).call('list_tokens', { name: 'user' });
    expect(elsewhere.tokens[0]).toHaveProperty('last_used_at');
    expect(await head()).toBe(before);
  });
});

it('ends a disabled actor’s token, session, stream and wait on another replica', async () => {
  const { token } = await stack.actor('leaver', ['viewer']);
  const { secret } = await send('/session', '', { token });
  const waiting = send('/v1/events?type=task.regressed&wait=3600', token, undefined, second);
  const { ended } = await openStream(token, second);

  await stack.admin.call('disable_actor', { name: 'leaver' });
  await ended;
  for (const answer of [waiting, me(token, second), me(secret, second)])
    expect(await answer).toMatchObject(refused('leaver is disabled'));

  await stack.admin.call('enable_actor', { name: 'leaver' });
  expect(await me(secret, second)).toMatchObject({ name: 'leaver' });
});

describe('a workload', () => {
  it('presents its own JWT, and is written to the log once', async () => {
    const jwt = await cluster.grant();
    const before = await head();
    for (const answer of await Promise.all([me(jwt), me(jwt, second), me(jwt)]))
      expect(answer).toMatchObject({ name: 'k8s/inspector', roles: ['worker'], identified: { issuer: 'k8s' } });
    expect(await head()).toBe(before + 2);
  });

  it('hears why its JWT is refused, and leaves no trace', async () => {
    const now = Math.floor(Date.now() / 1000);
    const claims = { iss: cluster.url, aud: AUDIENCE, sub: 'system:serviceaccount:agents:x', iat: now, exp: now + 60 };
    const before = await head();
    for (const [jwt, why] of [
      [cluster.sign(claims, (await newKey()).privateKey), 'does not bear a signature'],
      [corp.sign(claims), 'does not bear a signature'],
      [new UnsecuredJWT(claims).encode(), 'does not bear a signature'],
      [pod('x', { exp: now - 1 }), 'expired at'],
      [pod('x', { exp: now - 3600 }), 'expired at'],
      [pod('x', { exp: undefined }), 'has no valid claim exp'],
      [pod('x', { nbf: now + 3600 }), 'is not valid before'],
      [pod('x', { iat: now + 3600 }), 'is not valid before'],
      [cluster.grant('https://other.test'), `for the audience https://other.test, and this server takes ${AUDIENCE}`],
      [pod('x', { iss: 'https://stranger.test' }), 'https://stranger.test, is not trusted'],
      [cluster.sign({ sub: 'system:serviceaccount:other:x' }), 'its claim sub is missing, or not as required'],
      ['eyJ.x.y', 'is malformed'],
    ] as const)
      expect(await me(await jwt), why).toMatchObject(refused(why));
    expect(await me(await corp.sign({ sub: 'x', email: 'x@acme.test' }))).toMatchObject(refused('has no role', 403));
    expect(await head()).toBe(before);
  });

  it('loses its roles in older tokens too, once it no longer meets `require`', async () => {
    const old = await ci.sign({ sub: 'job', groups: ['builders'], iat: Math.floor(Date.now() / 1000) - 5 });
    const { token } = await stack.client(old).call('exchange_token', {});
    expect(await me(await ci.sign({ sub: 'job', groups: [] }), second)).toMatchObject(refused('its claim groups'));
    for (const older of [token!, old]) expect(await send('/v1/tasks', older)).toMatchObject({ http: 403 });
  });

  it('works from a file that is rotated, and over NATS with an exchanged token', async () => {
    const file = join(stack.folder, 'projected');
    writeFileSync(file, await pod('first'));
    const http = httpClient({ url: stack.url, token: tokenFromFile(file) });
    onTestFinished(() => http.close());
    const { id: task_id } = await createTask(stack.admin);
    const nats = await overNats(exchangedToken(http));
    const { makers } = await nats.call('accept_task', { task_id });
    expect(makers).toEqual(['k8s/system/serviceaccount/agents/first']);
    expect(await failure(http.call('exchange_token', { expires_in: '2h' }))).toMatch(/must be at most 3600/);
    expect(await failure(nats.call('exchange_token', {}))).toMatch(/^E_FORBIDDEN/);

    const jwt = await pod('next', { groups: Array(700).fill('a-long-name') });
    writeFileSync(file, jwt);
    expect((await http.call('whoami', {})).name).toMatch(/next$/);
    expect(await failure((await overNats(jwt)).call('whoami', {}))).toMatch(/A JWT cannot sign/);
    await nats.call('block_task', { task_id, reason: `It refuses ${jwt} today` });
    expect((await http.call('get_task', { task_id })).blocker).toBe('It refuses [REDACTED] today');
    expect(stack.logs()).not.toContain(jwt.slice(-40));
  });

  it('gets 503 for a new key while its issuer is down, and in once it is back', async () => {
    const old = await pod('steady');
    expect(await me(old)).toMatchObject({ http: 200 });
    await cluster.rotateKey();
    const fresh = await pod('steady');
    await cluster.stop();
    expect(await me(fresh)).toMatchObject(refused('The issuer k8s cannot be asked', 503));
    expect(await me(old)).toMatchObject({ http: 200 });
    await cluster.resume();
    expect(await me(fresh)).toMatchObject({ http: 200 });

    await cluster.rotateKey();
    expect(await me(await pod('steady'))).toMatchObject({ http: 200 });
  });
});

describe('a person', () => {
  async function atTheIssuer(login: string) {
    const { url, attempt } = await send('/sign-in/attempts', '', { issuer: 'corp' });
    const { hash } = await visit(url, login, (address) => address.hash !== '');
    return { attempt, answer: new URLSearchParams(hash.split('?')[1]).get('answer')! };
  }
  const signIn = async (login: string) => send('/sign-in/tokens', '', await atTheIssuer(login), second);

  it('has the roles of their groups, and loses a removed one in older sign-ins too', async () => {
    corp.groups.set('lee', ['staff', 'leads']);
    const { token } = await signIn('lee');
    expect(await me(token)).toMatchObject({ name: 'corp/lee@acme.test', roles: ['viewer', 'assigner'] });

    corp.groups.set('lee', ['staff']);
    await signIn('lee');
    expect(await failure(createTask(stack.client(token)))).toMatch(/^E_FORBIDDEN/);

    corp.groups.set('lee', []);
    expect(await signIn('lee')).toMatchObject(refused('has no role here', 403));
    expect(await send('/v1/tasks', token)).toMatchObject({ http: 403 });
  });

  it('finishes only their own sign-in, and only once', async () => {
    corp.groups.set('kim', ['staff']);
    const [own, other] = [await atTheIssuer('kim'), await atTheIssuer('kim')];
    const finish = (change: object) => send('/sign-in/tokens', '', { ...own, ...change });
    const stateOf = ({ answer }: { answer: string }) => /state=[^&]+/.exec(answer)![0];

    expect(await finish({ answer: other.answer })).toMatchObject(refused('state'));
    expect(await finish({ answer: other.answer.replace(stateOf(other), stateOf(own)) })).toMatchObject(
      refused('invalid_grant'),
    );
    expect(await finish({ answer: own.answer.replace('issuer=corp', 'issuer=k8s') })).toMatchObject(
      refused('not its answer'),
    );
    await corp.stop();
    expect(await finish({})).toMatchObject(refused('The issuer corp cannot be asked', 503));
    await corp.resume();
    expect(await finish({})).toMatchObject({ name: 'corp/kim@acme.test' });
    expect(await finish({})).toMatchObject(refused('invalid_grant'));
    expect(await signIn('')).toMatchObject(refused('access_denied'));
  });

  it('signs in to the inspector, and arrives where they were going', async () => {
    corp.groups.set('ira', ['staff']);
    const { id } = await createTask(stack.admin);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { page, complaints } = await newTab(browser, stack.url);

    await page.goto(`/#/tasks/${id}`);
    await page.getByRole('button', { name: 'Continue with corp' }).click();
    await page.getByLabel('Login').fill('ira');
    await page.getByRole('button', { name: 'Enter' }).click();
    await page.locator('.me', { hasText: 'corp/ira@acme.test' }).waitFor();
    expect(page.url()).toBe(`${stack.url}/#/tasks/${id}`);
    expect(complaints.filter((each) => !each.startsWith(corp.url))).toEqual([]);
  });

  it('signs in to the command line and out again, in the project of their group', async () => {
    await stack.admin.call('create_project', { name: 'payments' });
    corp.groups.set('dana', ['payments']);
    const env = { COUNTERSIGN_DATA: join(stack.folder, 'home') };
    mkdirSync(env.COUNTERSIGN_DATA);
    const onStderr = async (text: string) => {
      const address = /http\S+\/auth\?\S+/.exec(text)?.[0];
      if (address) await fetch(await visit(address, 'dana', ({ origin }) => ![corp.url, stack.url].includes(origin)));
    };

    const { stdout } = await cli(['login', stack.url], { env, onStderr });
    expect(stdout).toMatch(`You are corp/dana@acme.test at ${stack.url} until`);
    const whoami = await cli(['whoami', '--json'], { env });
    expect(JSON.parse(whoami.stdout)).toMatchObject({ roles: [], projects: { payments: ['assigner'] } });
    const saved = join(env.COUNTERSIGN_DATA, 'logins.json');
    const [{ token }] = JSON.parse(readFileSync(saved, 'utf8'));
    expect(statSync(saved).mode & 0o777).toBe(0o600);
    expect((await cli(['whoami'], { env, url: second })).stderr).toContain('Set COUNTERSIGN_TOKEN');

    expect((await cli(['logout'], { env })).stdout).toBe(`You are signed out of ${stack.url}.\n`);
    expect(await me(token)).toMatchObject(refused('was revoked'));
    expect(readFileSync(saved, 'utf8')).not.toContain(token);
  });
});
