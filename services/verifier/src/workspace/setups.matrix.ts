import { mkdtemp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '@countersign/sandbox/disk/folders';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { tempFolder, type TestContext, testContext } from '../testing/context';
import { type Files, makeRepository, type TestRepository } from '../testing/repository';
import { watchSetup } from './setup-inputs';
import { exportParts } from './whole-commit';

let data: string;
let context: TestContext;
beforeAll(async () => {
  data = await tempFolder();
  context = await testContext({ data: join(data, 'data') });
});
afterAll(() => context.close().finally(() => removeTree(data)));

const STAMP = 'cat /proc/sys/kernel/random/uuid > ~/run';

/** Answers which run of the set-up a claim was given, and what `command` prints in its checkout. */
async function setUp(repository: TestRepository, setup: string, change: Files, command = '') {
  const claim = repository.claim(await repository.commit(change), { setup: `${setup}\n${STAMP}` });
  const source = await context.mirrors.open(claim, new AbortController().signal);
  const checkout = await context.checkouts.create(source, source.head).finally(source.release);
  const { stdout } = await checkout
    .run({ command: `cat ~/run; ${command}`, timeoutSeconds: 30 })
    .finally(checkout.dispose);
  return { run: stdout.slice(0, 36), output: stdout.slice(37) };
}

const json = JSON.stringify;

it('installs a workspace with a program and a hook once, for new sources, tests, documents and versions', async () => {
  const root = { name: 'shop', workspaces: ['packages/*'], scripts: { prepare: 'git config core.hooksPath .hooks' } };
  const cart = { name: 'cart', main: 'src/index.js', bin: { cart: 'cli.js' } };
  const shop = await context.repository({
    'package.json': json({ ...root, version: '1.0.0' }),
    'packages/cart/package.json': json({ ...cart, version: '1.0.0' }),
    'packages/cart/cli.js': '#!/bin/sh\ncat packages/cart/src/index.js',
    ...{ 'packages/cart/src/index.js': 'old', 'test/old.js': 'old', 'README.md': 'old', 'gone/a/b.js': 'old' },
    'gone/kept.js': 'old',
  });
  const install = (change: Files, command?: string) => setUp(shop, 'npm install --offline', change, command);
  const [first, second] = await Promise.all([
    install({ 'packages/cart/src/index.js': 'new', 'README.md': 'new' }, 'cart; cat README.md'),
    install({ 'test/new.js': 'new', 'test/old.js': null, 'gone/a/b.js': null }, 'ls test gone'),
  ]);
  const bumped = await install(
    {
      'package.json': json({ ...root, version: '1.1.0' }),
      'packages/cart/package.json': json({ ...cart, version: '2.0.0' }),
    },
    'grep -oh ".\\..\\.0" package.json node_modules/cart/package.json',
  );
  expect([first, second, bumped].map(({ output }) => output)).toEqual([
    'newnew',
    'gone:\nkept.js\n\ntest:\nnew.js\n',
    '1.1.0\n2.0.0\n',
  ]);
  expect([second.run, bumped.run]).toEqual([first.run, first.run]);
  const added = await install({ 'packages/till/package.json': json({ name: 'till' }) }, 'ls node_modules');
  expect(added.output).toBe('cart\ntill\n');
});

describe('a set-up runs again', () => {
  const manifest = (version: string) => ({ 'package.json': json({ name: 'shop', version }) });
  const files = { ...manifest('1.0.0'), 'src/a.c': 'old', 'flags/kept': 'old', 'flags/on': 'old' };
  let shop: TestRepository;
  beforeAll(async () => void (shop = await context.repository(files)));

  it.each<[string, string, Files, string]>([
    ['for a source that it builds', 'cp src/a.c out', { 'src/a.c': 'new' }, 'new'],
    ['for a source that it links', 'ln "$(echo c3JjL2EuYw== | base64 -d)" out', { 'src/a.c': 'new' }, 'new'],
    ['for a new source that a glob finds', 'cat src/*.c > out', { 'src/b.c': 'new' }, 'oldnew'],
    ['for a file that it only measures', 'stat -c %s flags/on > out', { 'flags/on': 'newer' }, '5\n'],
    [
      'for a file that it looked for in vain',
      '[ -e flags/off ] && echo off > out || true',
      { 'flags/off': '' },
      'off\n',
    ],
    ['without a file that it only looked for', '[ -e flags/on ] || echo off > out', { 'flags/on': null }, 'off\n'],
    ['for a version that it writes down', 'grep -o "[0-9.]*[0-9]" package.json > out', manifest('1.0.1'), '1.0.1\n'],
  ])('%s', async (_title, setup, change, output) => {
    await setUp(shop, setup, { 'flags/kept': 'new' });
    expect((await setUp(shop, setup, change, 'cat out')).output).toBe(output);
  });

  it("where another claim's files may have swayed it unseen", async () => {
    const setup = 'cat package.json; [ -e "$(echo ZmxhZ3Mvb2Zm | base64 -d)" ] && echo swayed > out || true';
    const dependency = { 'package.json': '{ "dependencies": {} }' };
    await setUp(shop, setup, { 'flags/kept': 'new' });
    const other = await setUp(shop, setup, { ...dependency, 'flags/off': '' }, 'cat out');
    const next = await setUp(shop, setup, dependency, 'cat out');
    expect([other.output, next.output]).toEqual(['swayed\n', '']);
  });
});

describe('a set-up that runs again', () => {
  const project = (version: string, more = '') => ({ 'pyproject.toml': `[project]\nversion = "${version}"\n${more}` });
  const fetch = 'mkdir -p .venv ~/.m2/repository $npm_config_cache';
  const count =
    'cat README src | tee -a .venv/runs ~/.m2/repository/runs >> $npm_config_cache/runs; cp $npm_config_cache/runs out';
  let shop: TestRepository;
  beforeAll(
    async () => void (shop = await context.repository({ ...project('1.0.0'), README: '', src: 'a', other: 'a' })),
  );

  it("starts from its base's downloads, and never from another claim's", async () => {
    const runs = async (change: Files) =>
      (await setUp(shop, `cat pyproject.toml; ${fetch}; ${count}`, change, 'cat out .venv/runs ~/.m2/*/runs')).output;
    expect(await runs({ other: 'b' })).toBe('aaa');
    expect(await runs({ README: 'b' })).toBe('aba'.repeat(3));
    expect(await runs({ README: 'c', ...project('1.1.dev0') })).toBe('aca'.repeat(3));
    // Any other file that it reads may be a list of packages.
    expect(await runs({ src: 'e' })).toBe('aeeae');
    // With other dependencies it gets only the downloads that no step sees.
    expect(await runs({ src: 'd', ...project('1.0.0', 'dependencies = []') })).toBe('addd');
  });

  it.each([
    ['passes over its work', '[ -d .venv ] || { mkdir .venv; cp README .venv; }'],
    ['fails', 'mkdir .venv; cp README .venv'],
  ])('starts from nothing if it %s for what it finds', async (_title, setup) => {
    await setUp(shop, setup, { other: 'b' });
    expect((await setUp(shop, setup, { README: 'b' }, 'cat .venv/README')).output).toBe('b');
  });
});

it.each([
  ['all but clones', ['flags/on']],
  ['none', ['flags/on', 'src/a.c']],
] as const)('takes more for read on a disk that shows %s', async (sight, read) => {
  const shop = await context.repository({ 'flags/on': 'old', 'src/a.c': 'old' });
  const source = await context.mirrors.open(shop.claim(await shop.commit({ new: '' })), new AbortController().signal);
  const whole = source.whole(source.base);
  const directory = await mkdtemp(join(data, 'unseen'));
  await exportParts(whole, directory).finally(source.release);
  const request = { source, whole, files: whole.files, writeAll: async () => {} };
  const { footprint } = await watchSetup(
    request,
    directory,
    sight,
    async () => void (await readdir(join(directory, 'flags'))),
  );
  expect([...footprint.read]).toEqual(read);
});

it('knows its results after a restart', async () => {
  const shop = await makeRepository(await mkdtemp(join(data, 'shop')), { a: 'old', b: 'old' });
  const first = await setUp(shop, 'cat a', { b: 'new' });
  await context.close();
  context = await testContext({ data: join(data, 'data') });
  expect((await setUp(shop, 'cat a', { b: 'newer' })).run).toBe(first.run);
});
