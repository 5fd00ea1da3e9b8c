import { describe, expect, it } from 'vitest';
import { labelledSpots } from './testing/labelled-spots';
import { expectUnseen, install, useObserver } from './testing/observer';

const run = useObserver();

async function watching(command: string, labelled: Record<string, string>, setup?: string) {
  const { files, watch, ran, gave } = labelledSpots(labelled);
  const seen = await expectUnseen(run, { files, command, setup }, watch);
  expect(seen.exitCode, seen.log).toBe(0);
  return { ran: ran(seen), gave: (label: string) => gave(seen, label) };
}

const esbuild = install('esbuild', 'bin/esbuild');

describe('coverage of JavaScript', () => {
  it('follows a test into its children and threads, also past a mocked fs and a kill', async () => {
    const { ran } = await watching('node --test shop.test.js', {
      'shop.js': `#!/usr/bin/env node
        exports.child = () => «child|process.kill(process.pid, 'SIGKILL')»;
        exports.thread = () => «thread|1»;
        exports.bare = () => «bare|2»;
        exports.mocked = () => «mocked|3»;`,
      'shop.test.js': `const { spawnSync } = require('node:child_process');
        require('node:test')('starts', async (t) => {
          spawnSync('node', ['-e', 'require("./shop.js").child()']);
          spawnSync('node', ['-e', 'require("./shop.js").bare()'], { env: { PATH: process.env.PATH } });
          const thread = new (require('node:worker_threads').Worker)('require("./shop.js").thread()', { eval: true });
          await require('node:events').once(thread, 'exit');
          const shop = require('./shop.js');
          for (const name of ['openSync', 'writeSync', 'readFileSync']) t.mock.method(require('node:fs'), name, () => 0);
          shop.mocked();
        });`,
    });
    expect(ran).toEqual({
      child: ['shop.test.js'],
      thread: ['shop.test.js'],
      bare: ['shop.test.js'],
      mocked: ['shop.test.js'],
    });
  });

  it('knows no unit for what a child does after the one that started it', async () => {
    const test = (call: string) => `it('asks', () => require('../server.js')('${call}'));`;
    const files = {
      'shop.js': `const calls = { early: () => «early|1», late: () => «late|2» };
        process.on('message', (call) => process.send(calls[call]()));`,
      'server.js': `let child; after(() => child.kill());
        module.exports = (call) => (child ??= require('child_process').fork('shop.js')).send(call) && require('events').once(child, 'message');`,
      'test/first.js': `require('../server.js'); ${test('early')}`,
      'test/second.js': test('late'),
    };
    const { ran } = await watching('node_modules/.bin/mocha -R min -t 0', files, install('mocha', 'bin/mocha.js'));
    expect(ran).toEqual({ early: ['test/first.js'], late: [''] });
  });

  it('leaves the code to do as it did', async () => {
    const { ran } = await watching('node shop.js', {
      'shop.js': `class Till extends Map { constructor() { «before!const rows = [];» «parent|super(rows);» } }
        function early() { «early|try { return later; } catch ({ name }) { return name; }» let later; }
        function stops() { «stops|debugger;» «traced|return new Error().stack;» }
        function deep() { try { return deep(); } catch { «overflow|return 'deep';» } }
        const curried = (a) => «outer|(b) => «inner|a + b»»;
        async function refuse() { «refuse!return Promise.reject(new Error('No.'));» }
        process.on('unhandledRejection', ({ message }) => console.log(message));
        console.log(new Till(), early(), stops(), deep(), curried(1), refuse(), Object.getOwnPropertyNames(globalThis));`,
    });
    expect(ran).toMatchObject({ before: [''], parent: [''], early: [''], stops: [''], traced: [''], inner: [] });
    expect(ran.outer).not.toEqual([]);
  });

  it('gives the shapes of results without calling into them', async () => {
    const results = {
      nothing: 'null',
      bytes: 'Buffer.alloc(1)',
      instance: 'new (class Box { grams = 1; get cents() { process.exit(1); } })()',
      map: `new Map([['far', new Set([1])]])`,
      curried: '() => 1',
      promise: 'Promise.resolve(1)',
      proxy: `new Proxy({}, { ownKeys: () => process.exit(1), getPrototypeOf: () => process.exit(1) })`,
      getter: '({ get total() { process.exit(1); }, paid: true })',
      nested: `[[{ deep: [1] }], 'other']`,
      wide: 'Object.fromEntries(Array.from({ length: 30 }, (_, at) => [at, at]))',
    };
    const { gave } = await watching('node shop.js', {
      'shop.js': `${Object.entries(results)
        .map(([label, value]) => `(() => «${label}!${value}»)();`)
        .join('\n')}
        function* counts() { «generator!yield 1;» }
        const till = { async open(n) { «method!if (n) return 'open';» } };
        [...counts()]; till.open(1); till.open(0); till.open(2);`,
    });
    expect(
      Object.fromEntries([...Object.keys(results), 'generator', 'method'].map((label) => [label, gave(label)])),
    ).toEqual({
      nothing: ['nothing'],
      bytes: ['bytes'],
      instance: [{ instance: { name: 'Box', fields: { grams: 'number' } } }],
      map: [{ map: { far: { set: ['number'] } } }],
      curried: ['function'],
      promise: [{ promise: 'number' }],
      proxy: ['other'],
      getter: [{ dict: { total: 'other', paid: 'boolean' } }],
      nested: [{ list: [{ list: [{ dict: { deep: 'other' } }] }] }],
      wide: [{ dict: Object.fromEntries(Array.from({ length: 20 }, (_, at) => [at, 'number'])) }],
      generator: ['other'],
      method: ['string', 'nothing'],
    });
  });

  it.each(['--minify-syntax', '--minify-whitespace'])('never takes one branch for another after %s', async (option) => {
    const command = `node_modules/.bin/esbuild shop.js ${option} --sourcemap --outdir=dist --log-level=error && node dist/shop.js`;
    const source = `function pick(first) { if (first) «taken|globalThis.x = 1;» else «other|globalThis.x = 2;» }
      function give(first) { if (first) return ';'; «after|give(true);» }
      function stay(first) { if (first) return 1; «last|return 2;» }
      const idle = () => «idle|1»;
      pick(false); give(true); stay(true); exports.idle = idle;`;
    const { ran } = await watching(command, { 'shop.js': source }, esbuild);
    expect([ran.taken, ran.after, ran.last, ran.idle].flatMap((units) => units ?? [])).toEqual([]);
    expect(ran.idle).toEqual([]);
    expect(ran.other).not.toEqual([]);
  });

  it('does not trust a map that fits only in part', async () => {
    const lines = [
      'exports.a = (first, second) => first + second;',
      'exports.b = (price) => «b|price»;',
      'exports.c = (count) => count;',
    ];
    const swap = `sed -i '2{h;d};3G' dist/shop.js`;
    const build = `node_modules/.bin/esbuild shop.js --sourcemap --outdir=dist && ${swap}`;
    const command = `node -e 'require("./dist/shop.js").c()'`;
    expect((await watching(command, { 'shop.js': lines.join('\n') }, `${esbuild} && ${build}`)).ran).toEqual({});
  });

  it('takes neither a committed copy nor a stale build for the source', async () => {
    const source = (body: string) => `exports.double = (n) => ${body};`;
    const stale = `cp shop.js new && sed -i s/2/3/ shop.js && node_modules/.bin/esbuild shop.js --sourcemap --outdir=dist && mv new shop.js`;
    const files = { 'shop.js': source('«double|n * 2»'), 'checks/shop.js': source('n * 2') };
    const command = `node -e 'require("./shop.js"); require("./checks/shop.js").double(); require("./dist/shop.js").double()'`;
    expect((await watching(command, files, `${esbuild} && ${stale}`)).ran).toEqual({ double: [] });
  });

  it('watches what a tool loads, and takes that back for a file that it changes with no map', async () => {
    const files = {
      'shop.cjs': `exports.open = () => «required|1»;`,
      'shop.mjs': `export const open = () => «imported|1»;`,
      'bent.js': `exports.open = () => «bent|1»;`,
      'node_modules/tool.js': `const file = require('path').resolve(process.argv[2]);
        if (file.endsWith('.js')) require.extensions['.js'] = (module) => module._compile('exports.open = () => 2;', file);
        if (file.endsWith('.mjs')) import(file).then((shop) => shop.open()); else require(file).open();`,
    };
    const command = 'node bent.js; for file in shop.cjs shop.mjs bent.js; do node node_modules/tool.js $file; done';
    expect((await watching(command, files)).ran).toEqual({ required: [''], imported: [''] });
  });
});
