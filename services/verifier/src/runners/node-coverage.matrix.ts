import { describe, expect, it, vi } from 'vitest';
import { expectUnseen, useObserver } from './testing/observer';
import { GAVE, RAN, type Shop, watchedShop } from './testing/watched-shop';

vi.setConfig({ testTimeout: 120_000 });
const run = useObserver();

const NODE_TEST = 'node --test checks/*.js';
const esbuild = { esbuild: 'bin/esbuild' };
const awkward = (source: string) => `\uFEFF${source.replaceAll('\n', '\r\n')}`;
const AWKWARD = 'лавка 100%/my shop';

async function expectStory(shop: Shop, observe = run) {
  const { project, watch, ran, gave } = watchedShop(shop);
  const seen = await observe(project, { watch });
  expect(Object.values(seen.tests), seen.log).toEqual(['passed', 'passed']);
  expect(ran(seen)).toEqual(RAN);
  for (const [label, shapes] of Object.entries(GAVE)) {
    expect(new Set(gave(seen, label).map((shape) => JSON.stringify(shape))), label).toEqual(
      new Set(shapes.map((shape) => JSON.stringify(shape))),
    );
  }
}

describe('the spots that ran for each unit, and what they gave, are seen', () => {
  it.each<Shop>([
    { runner: 'node:test', command: NODE_TEST, path: 'лавка 1/my shop.mjs', edit: awkward },
    { runner: 'node:test', command: 'node checks/first.test.js && node checks/second.test.js', edit: awkward },
    {
      runner: 'node:test',
      command: `tsx --test checks/*.js`,
      path: `${AWKWARD}.ts`,
      edit: awkward,
      tools: { tsx: 'dist/cli.mjs' },
    },
    { runner: 'tape', command: 'tape checks/*.js' },
    { runner: 'mocha', command: 'mocha checks', path: 'shop.mjs' },
    { runner: 'mocha', command: 'mocha --parallel --jobs 2 checks' },
    { runner: 'jest', command: 'jest --maxWorkers=2', path: `${AWKWARD}.cjs`, edit: awkward },
    { runner: 'vitest', command: 'vitest run --maxWorkers=1', path: 'лавка 1/my shop.ts', edit: awkward },
    { runner: 'vitest', command: 'vitest run --maxWorkers=1 --pool=threads --no-isolate', path: 'shop.js' },
    { runner: 'vitest', command: 'vitest run --maxWorkers=1 --pool=vmThreads', path: 'shop.ts' },
    {
      runner: 'mocha',
      command:
        'typescript --noCheck --target es2015 --module commonjs --sourceMap --outDir dist shop.ts && mocha checks',
      path: 'shop.ts',
      loads: 'dist/shop.js',
      tools: { typescript: 'bin/tsc' },
    },
    {
      runner: 'node:test',
      command: `esbuild shop.ts --bundle --format=cjs --sourcemap=inline --outfile=dist/all.js && ${NODE_TEST}`,
      path: 'shop.ts',
      loads: 'dist/all.js',
      tools: esbuild,
    },
    { runner: 'node:test', command: `mkdir dist && cp shop.cjs dist && ${NODE_TEST}`, loads: 'dist/shop.cjs' },
  ])('under $command', (shop) => expectStory(shop));

  it.each<Shop>([
    { runner: 'jest', command: 'jest -i --coverage' },
    {
      runner: 'jest',
      command: 'jest -i --coverage --coverageProvider=v8 first; jest -i --coverage --coverageProvider=v8 second',
    },
    { runner: 'node:test', command: 'node --test --experimental-test-coverage --test-reporter=spec checks/*.js' },
  ])('with the project’s own figures as they were, under $command', (shop) =>
    expectStory(shop, (project, options) => expectUnseen(run, project, options?.watch)),
  );
});
