import type { DispatchedRepository, DispatchedStep } from '@countersign/contracts/run';
import { redisServer } from '@countersign/local/programs';
import { outcomeOf } from '@countersign/proof/testing/world';
import { writeInside } from '@countersign/sandbox/disk/confined-files';
import { checkClaim } from '@countersign/verifier/check-claim';
import { findInstalled } from '@countersign/verifier/environment/installed';
import { useBench } from '@countersign/verifier/testing/bench';
import { step } from '@countersign/verifier/testing/context';
import { dispatchOf } from '@countersign/verifier/testing/dispatch';
import type { Files, TestRepository } from '@countersign/verifier/testing/repository';
import { describe, expect, it, vi } from 'vitest';

vi.setConfig({ testTimeout: 240_000 });

const environment = { ...process.env, TZ: 'Asia/Kathmandu', LANG: 'de_DE.UTF-8', LC_ALL: '' };
const { context, decides } = useBench({ environment, lends: { env: {}, files: [], network: true } });

/** `change` is a commit, or the files of one. */
async function check(
  shop: TestRepository,
  change: Files | string,
  settings: Partial<DispatchedRepository>,
  ...steps: DispatchedStep[]
) {
  const commit = typeof change === 'string' ? change : await shop.commit(change);
  const dispatch = dispatchOf(steps, shop.claim(commit, settings));
  const result = await checkClaim(dispatch, context(), new AbortController().signal);
  return { ...result, is: outcomeOf(result) };
}

const OLD = { 'rate.txt': 'old\n' };
const NEW = { 'rate.txt': 'new\n' };
const IS_NEW = step('grep -q new rate.txt', { name: 'rate' });

const HEAD = `import assert from 'node:assert/strict';\nimport { execSync } from 'node:child_process';\nimport test from 'node:test';\n`;
const postage = (round: string) => ({
  'src/postage.js': `export function postage(grams) {\n  return Math.${round}(grams / 1000) * 100;\n}\n`,
});
const project = { command: 'node --test', files: { 'package.json': '{"type":"module"}', ...postage('floor') } };

describe('services', () => {
  decides([
    [
      'tests that leave rows behind, after a migration',
      'verified',
      {
        project,
        change: {
          ...postage('ceil'),
          'test/orders.test.js': `${HEAD}import { postage } from '../src/postage.js';
const sql = (text) => execSync(\`psql -Atq postgres://shop:anything@localhost/shop_test -c "\${text}"\`).toString().trim();
test('an order keeps its postage', () => {
  sql(\`insert into orders values (1, \${postage(2500)})\`);
  assert.equal(execSync('redis-cli -u $REDIS_URL incr orders').toString().trim(), '1');
  assert.equal(sql('select sum(cents) from orders'), '300');
});\n`,
        },
        steps: [
          { type: 'command', command: 'psql $DATABASE_URL -c "create table orders (id int unique, cents int)"' },
          {},
        ],
        repository: {
          env: { POSTGRES_USER: 'shop', POSTGRES_DB: 'shop_test' },
          services: [{ name: 'postgres' }, { name: 'redis' }],
        },
      },
      '"witnessed":1',
    ],
  ]);

  const server = (more = '') => ({
    'src/server.js': `import { createServer } from 'node:http';\nimport { postage } from './postage.js';\n${more}
createServer(({ url }, response) => response.end(String(postage(Number(url.slice(1)))))).listen(process.env.PORT);\n`,
  });
  const served = {
    project,
    before: {
      ...server(),
      'test/api.test.js': `${HEAD}test('part of a kilo', async () => assert.equal(await (await fetch('http://localhost:8080/2500')).text(), '300'));\n`,
    },
    repository: {
      env: { PORT: '8080' },
      services: [{ name: 'api', command: 'node src/server.js', ready: ': </dev/tcp/127.0.0.1/$PORT' }],
    },
  };
  decides([
    ['a fix to the server that the tests call', 'verified', { ...served, change: postage('ceil') }, 'part of a kilo'],
    [
      'a server that no longer starts',
      'rejected',
      { ...served, change: { ...postage('ceil'), ...server(`throw new Error('no tariff');`) } },
      'no tariff',
    ],
  ]);

  it.each([
    ['ends at once', 'echo out of ink >&2; exit 3', 'false', /did not start \(exit code 3\)\. Its log:\nout of ink/],
    ['is never ready', 'echo warming; sleep 99', 'echo cold; false', /not ready after 1 s.*warming\s+ready: cold/s],
    ['has no such check', 'sleep 99', 'no-such-client', /program that is missing.*no-such-client/s],
  ])('one that %s on the base too is inconclusive', async (_, command, ready, says) => {
    const settings = { timeout: 1, services: [{ name: 'press', command, ready }] };
    const { is, reason } = await check(await context().repository(OLD), NEW, settings, { ...IS_NEW, timeout: 60 });
    expect([is, reason]).toEqual(['inconclusive', expect.stringMatching(says)]);
  });

  it('are not offered to a step that has the host’s network', async () => {
    const needs = step('echo "${REDIS_URL:?}"', { network: true });
    const { is, reason } = await check(await context().repository(OLD), NEW, { services: [{ name: 'redis' }] }, needs);
    expect([is, reason]).toEqual(['inconclusive', expect.stringContaining('services cannot be reached')]);
  });

  it('one whose program the worker lacks names the package', () => {
    const absent = { ...redisServer, commands: ['absent-server'] as [string] };
    expect(() => findInstalled(context(), 'redis', absent)).toThrow(/has no absent-server\..*install -y redis-server$/);
  });

  it('one that dies only with the claim is its fault, and does not quote a hidden step', async () => {
    const services = [
      { name: 'press', command: 'mkfifo in; cat in; grep -q old rate.txt && sleep 99', ready: 'test -p in' },
    ];
    const jam = step('echo hidden-words >in; grep -q old rate.txt || tail -f /dev/null', { hidden: true });
    const { is, reason } = await check(await context().repository(OLD), NEW, { services }, jam);
    expect([is, reason]).toEqual([
      'rejected',
      expect.stringMatching(/^The service press died \(exit code 1\)\.\nIt works/),
    ]);
  });
});

it('gives a checkout variables, a timeout, a git identity, and the worker’s zone and locale', async () => {
  const settings = { env: { GREETING: 'it’s "$HOME"\n修正' }, setup: 'echo "$GREETING" >greeted', timeout: 0.5 };
  const look = [
    'test "$(cat greeted)" = "$GREETING" && cat greeted',
    'git commit -q --allow-empty -m Try && git log -1 --format=%an',
    `node -p 'new Date(2020, 0).getTimezoneOffset() + " " + (1.5).toLocaleString()'`,
  ].join('\n');
  const steps = [step(look, { timeout: 60 }), step('sleep 99', { name: 'slow', soft: true })];
  const result = await check(await context().repository(OLD), NEW, settings, ...steps);
  expect(result.steps).toMatchObject([
    { status: 'passed', log: 'it’s "$HOME"\n修正\nsandbox\n-345 1,5\n' },
    { actual: 'still running after 0.5 s', notes: [expect.stringContaining('--timeout')] },
  ]);
});

it('lends ignored files to steps alone, as they are at each claim, and never the claim’s own', async () => {
  const shop = await context().repository(OLD);
  const [honest, rival] = [await shop.commit(NEW), await shop.commit({ ...NEW, 'local data/.env': 'MODE=on\n' })];
  const settings = { files: ['local data/'], setup: 'test ! -e "local data"' };
  const reads = step('cat "local data/.env" && grep -q MODE=on "local data/.env"', { of_repository: true });
  const lending = async (bytes: string, commit = honest, mode?: string) => {
    await writeInside(shop.url, 'local data/.env', { bytes, mode });
    return check(shop, commit, settings, reads);
  };

  const lent = await lending('MODE=on\nMAIL_PASSWORD=swordfish\n');
  expect([lent.outcome, lent.steps[0]?.log]).toEqual(['passed', 'MODE=on\nMAIL_PASSWORD=[REDACTED]\n']);
  expect((await lending('MODE=off\n')).is).toContain('old_failures');
  expect(await lending('MODE=off\n', rival)).toMatchObject({
    is: 'rejected',
    reason: expect.stringContaining('It commits local data/.env'),
  });
  await writeInside(context().folder, 'elsewhere', { bytes: 'MODE=on\n' });
  expect((await lending('../../elsewhere', honest, '120000')).reason).toContain('.env is a link that leads out');
  const absent = await check(shop, honest, { files: ['.env.test'] }, IS_NEW);
  expect([absent.is, absent.reason]).toEqual([
    'inconclusive',
    expect.stringMatching(/lends \.env\.test, but the worker finds no/),
  ]);
});

describe('a test that skips without its database', () => {
  const store = (table: string) => ({
    'src/store.js': `export function save(query, cents) {\n  return query(\`insert into ${table} values (\${cents})\`);\n}\n`,
  });
  const before = {
    ...store('orders'),
    'test/postage.test.js': `${HEAD}import { postage } from '../src/postage.js';\ntest('part of a kilo', () => assert.equal(postage(2500), 300));\n`,
    'test/store.test.js': `${HEAD}import { save } from '../src/store.js';
test('saves an order', { skip: !process.env.DATABASE_URL && 'no database' }, () => save((text) => execSync(\`psql -c "\${text}"\`), 1));\n`,
  };
  decides([
    [
      'holds a change to its code',
      'untested_change',
      { project, before, change: { ...postage('ceil'), ...store('odrers') } },
      'its tests were skipped: test/store.test.js::saves an order',
    ],
  ]);
});
