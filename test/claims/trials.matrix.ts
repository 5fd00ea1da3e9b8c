// A repository is tried as `init` would, and an honest fix and a false one are then claimed with what the trial found.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewTrial, TrialResult } from '@countersign/contracts/trial';
import { outcomeOf } from '@countersign/proof/testing/world';
import { checkClaim } from '@countersign/verifier/check-claim';
import { useBench } from '@countersign/verifier/testing/bench';
import { dispatchOf } from '@countersign/verifier/testing/dispatch';
import type { Files, TestRepository } from '@countersign/verifier/testing/repository';
import { tryRepository } from '@countersign/verifier/trial/try-repository';
import { expect, it } from 'vitest';

const { context } = useBench();
const { signal } = new AbortController();

const testFile = (...lines: string[]) =>
  ["const { test } = require('node:test');", "const assert = require('node:assert');", ...lines, ''].join('\n');
const fee = (body: string) => `exports.fee = (days) => ${body};\n`;
const scripts = (more: object) => JSON.stringify({ scripts: { test: 'node --test', ...more } });

const SHOP: Files = {
  'package.json': scripts({}),
  '.gitignore': '.env\nmade\nnode_modules\npackage-lock.json\n',
  'fee.js': fee('days * 2'),
  'fee.test.js': testFile("test('a day', () => assert.equal(require('./fee.js').fee(1), 2));"),
};
const CAP = { 'cap.test.js': testFile("test('the cap', () => assert.equal(require('./fee.js').fee(9), 10));") };

const tried = (repository: NewTrial['repository'], more: Partial<NewTrial> = {}) =>
  tryRepository({ repository, detect: ['default_steps', 'linters'], ...more }, context(), signal, () => {});

async function outcomeOn(shop: TestRepository, { repository }: TrialResult, change: Files) {
  const { default_steps = [], ...settings } = repository;
  const steps = default_steps.map((step) => ({ name: '', ...step, by_maker: false, of_repository: true }));
  const claim = shop.claim(await shop.commit({ ...CAP, ...change }), settings);
  return outcomeOf(await checkClaim(dispatchOf(steps, claim), context(), signal));
}

it('finds the build, the database, the linter and the old failure', { timeout: 240_000 }, async () => {
  const shop = await context().repository({
    ...SHOP,
    'package.json': scripts({ build: 'node -p 1+2 > made', lint: 'node --check fee.js' }),
    'made.test.js': testFile("test('made', () => assert.equal(require('fs').readFileSync('made', 'utf8'), '3\\n'));"),
    'stored.test.js': testFile(
      'const url = process.env.DATABASE_URL;',
      "const ask = (sql) => require('child_process').execFileSync('psql', ['-At', url, '-c', sql]);",
      "test('stored', { skip: !url }, () => assert.equal(require('./fee.js').fee(2), Number(ask('select 4'))));",
    ),
    'old.test.js': testFile("test('old', () => assert.equal(1, 2));"),
  });
  const result = await tried({ name: 'shop', url: shop.url });
  expect(result).toMatchObject({ outcome: 'ready', commit: shop.base, obstacles: [] });
  expect(result.repository).toMatchObject({
    services: [{ name: 'postgres' }],
    default_steps: [{ command: 'npm run build' }, { command: 'npm test' }, { command: 'npm run lint' }],
    known_failures: ['old.test.js::old'],
    timeout: 300,
  });
  expect(await outcomeOn(shop, result, { 'fee.js': fee('Math.min(days * 2, 10)') })).toBe('verified');
  expect(await outcomeOn(shop, result, { 'fee.js': fee('(days > 1 ? 10 : 2)') })).toBe('rejected');
});

it('names an ignored file, and passes once that is lent', { timeout: 120_000 }, async () => {
  const shop = await context().repository({
    ...SHOP,
    'key.test.js': testFile("test('key', () => assert.match(require('fs').readFileSync('.env', 'utf8'), /KEY/));"),
  });
  await writeFile(join(shop.url, '.env'), 'KEY=1\n');
  const first = await tried({ name: 'shop', url: shop.url }, { ignored: ['.env'] });
  expect(first.obstacles).toMatchObject([{ cause: 'ignored_file', options: ['--lend', '.env'] }]);
  const second = await tried({ ...first.repository, files: ['.env'] }, { ignored: ['.env'] });
  expect(second).toMatchObject({ obstacles: [], repository: { known_failures: [] } });
});

it.each([
  ['tool', { default_steps: [{ type: 'test' as const, command: 'no-such-runner' }] }, 'has no no-such-runner'],
  ['setup', { setup: 'echo broken >&2; false' }, 'broken'],
  ['service', { services: [{ name: 'queue', command: 'echo refused; false', ready: 'false' }] }, 'refused'],
  ['checkout', { url: '/no/such/folder' }, 'fetch'],
])('is blocked for its %s', { timeout: 60_000 }, async (cause, settings, says) => {
  const { url } = await context().repository(SHOP);
  const default_steps = [{ type: 'test' as const, command: 'node --test' }];
  expect(await tried({ name: 'shop', url, default_steps, ...settings }, { detect: [] })).toMatchObject({
    outcome: 'blocked',
    obstacles: [{ cause, detail: expect.stringContaining(says) }],
  });
});
