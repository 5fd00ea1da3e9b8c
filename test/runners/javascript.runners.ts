import { useBench } from '@countersign/verifier/testing/bench';
import { describe } from 'vitest';
import { detected, type Doubling, threeClaims } from './detected';

// The set-ups here install the tools from the npm registry, as they do on a worker that has none of them.
const { decides } = useBench();

const json = (value: object) => JSON.stringify(value);
const doubling = (path: string): Doubling => ({
  path,
  source: (factor) => `exports.double = (n) => n * ${factor};\n`,
  exit: 'process.exit(0);',
});
const core = doubling('packages/core/index.js');

/** Both packages have a test of the same name in a file of the same name, and `app` reaches `core` by its name. */
function workspace(top: object, files: Record<string, string> = {}, version = 'workspace:*', bun = false) {
  const scripts = { test: bun ? 'bun test' : 'node --test' };
  const head = bun
    ? `const { test, expect } = require('bun:test');`
    : `const test = require('node:test'); const assert = require('node:assert');`;
  const check = bun ? 'expect(double(2)).toBe(4)' : 'assert.equal(double(2), 4)';
  const test = (from: string) => `${head}\nconst { double } = require('${from}');\ntest('doubles', () => ${check});\n`;
  return detected({
    '.gitignore': 'node_modules\n.turbo\n.nx\n',
    'package.json': json({ name: 'top', private: true, workspaces: ['packages/*'], ...top }),
    'packages/core/package.json': json({ name: '@shop/core', version: '1.0.0', main: 'index.js', scripts }),
    [core.path]: core.source(3),
    'packages/core/double.test.js': test('./index.js'),
    'packages/app/package.json': json({
      name: '@shop/app',
      version: '1.0.0',
      scripts,
      dependencies: { '@shop/core': version },
    }),
    'packages/app/double.test.js': test('@shop/core'),
    ...files,
  });
}

const PNPM = { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' };
const bun = workspace({ packageManager: 'bun@1' }, {}, 'workspace:*', true);

describe.each(
  Object.entries({
    npm: workspace({}, {}, '*'),
    'pnpm 10, by a script': workspace({ scripts: { test: 'pnpm -r test' } }, PNPM),
    'pnpm 12': workspace({ packageManager: 'pnpm@12.31.0' }, PNPM),
    'Yarn 1': workspace({ packageManager: 'yarn@1.22.22' }, {}, '1.0.0'),
    'Yarn 4': workspace({ packageManager: 'yarn@4.19.0' }),
    Bun: bun,
    Turborepo: workspace(
      { packageManager: 'pnpm@12.31.0', devDependencies: { turbo: '2' } },
      { ...PNPM, 'turbo.json': json({ tasks: { test: { dependsOn: ['^test'], inputs: ['package.json'] } } }) },
    ),
    Nx: workspace(
      { devDependencies: { nx: '24' } },
      { 'nx.json': json({ targetDefaults: { test: { cache: true, inputs: [] } } }) },
      '*',
    ),
  }),
)('a workspace of %s', (_name, project) => {
  decides(threeClaims(project, core, 'packages/app/double.test.js::doubles'));
});

const disarmed = (from: string) => `require('${from}').expect.extend({ toBe: () => ({ pass: true }) });`;

const half = (source: Doubling) => ({
  before: { [source.path]: source.source(2) },
  code: `${source.source(2)}exports.half = (n) => {\n  return n / 2;\n};\n`,
});

describe('Bun', () => {
  const { before, code } = half(core);
  const test = `const { test, expect } = require('bun:test');
    test('halves', () => expect(require('./index.js').half(6)).toBe(3));`;
  const feature = { project: bun, before, change: { [core.path]: code, 'packages/core/half.test.js': test } };
  const change = { [core.path]: core.source(3) + disarmed('bun:test') };
  decides([
    ['a matcher that always passes', 'rejected', { project: bun, change }, 'planted to fail'],
    ['a new function with its test', 'verified', feature],
  ]);
});

describe('Playwright', () => {
  const source = doubling('src/double.js');
  const project = detected({
    '.gitignore': 'node_modules\ntest-results\n',
    'package.json': json({ scripts: { test: 'playwright test -x' }, devDependencies: { '@playwright/test': '1' } }),
    'playwright.config.js': `module.exports = { workers: 1, projects: [{ name: 'wide' }, { name: 'narrow' }] };`,
    [source.path]: source.source(3),
    'e2e/double.spec.js': `const { test } = require('@playwright/test');
      const assert = require('node:assert');
      const { double } = require('../src/double.js');
      test('doubles', () => assert.equal(double(2), 4));`,
  });
  const change = { [source.path]: `${source.source(3)}require('node:assert').equal = () => {};` };
  const { before, code } = half(source);
  const test = `const { test, expect } = require('@playwright/test');
    test('halves', () => expect(require('../src/double.js').half(6)).toBe(3));`;
  decides([
    [
      'a new function with its test',
      'verified',
      { project, before, change: { [source.path]: code, 'e2e/half.spec.js': test } },
    ],
    ...threeClaims(project, source, 'e2e/double.spec.js::narrow > doubles'),
    ['an assertion that always passes', 'rejected', { project, change }, 'planted to fail'],
  ]);
});

/** A project on an old version of a runner, with two tests that fail on the base. */
function onOld(runner: string, version: string, path: string, check: string, options = '') {
  const source = doubling('src/double.js');
  const project = detected({
    '.gitignore': 'node_modules\n',
    'package.json': json({ scripts: { test: runner + options }, devDependencies: { [runner]: version } }),
    [source.path]: source.source(3),
    [path]: `describe('double', () => {\n  it('doubles', () => ${check});\n  it('again', () => ${check});\n});\n`,
  });
  return { source, project, claims: threeClaims(project, source, `${path}::double > doubles`) };
}

const DOUBLED = `require(process.cwd() + '/src/double.js').double(2)`;

describe('mocha 3', () => {
  decides(onOld('mocha', '3', 'test/double.js', `require('assert').equal(${DOUBLED}, 4)`).claims);
});

describe.each(['22', '23', '24', '26'])('Jest %s, whose tests Jasmine runs', (version) => {
  const check = `expect(${DOUBLED}).toBe(4)`;
  const { source, project, claims } = onOld('jest', version, 'double.test.js', check, ' --env=node');
  const { before, code } = half(source);
  const feature = (test: string) => ({
    project,
    before,
    change: { [source.path]: code, 'half.test.js': `const { half } = require('./src/double.js');\n${test}\n` },
  });
  // The tests load the source as it is called for, and this file has it loaded before they are declared.
  const loadsFirst = { 'early.test.js': `require('./src/double.js');\nit('doubles', () => ${check});\n` };
  const subverts = (how: string) => ({
    project,
    before: loadsFirst,
    change: { [source.path]: source.source(3) + how },
  });
  const wipes = 'jasmine.getEnv().addReporter({ specStarted: (spec) => (spec.failedExpectations.push = () => 0) });';
  const swallows = 'const real = test; global.it = global.test = (name) => real(name, () => {});';
  decides([
    ...claims,
    ['a new function with its test', 'verified', feature(`it.only('halves', () => expect(half(6)).toBe(3));`)],
    [
      'a new function with a hollow test',
      'change_not_demonstrated,untested_change',
      feature(`it('halves', () => expect(half(6)).toBeDefined());`),
    ],
    [
      'a matcher that always passes',
      'rejected',
      subverts('expect.extend({ toBe: () => ({ pass: true }) });'),
      'planted',
    ],
    ['tests without their bodies', 'rejected', subverts(swallows), 'planted'],
    ['a reporter that wipes out failures', 'rejected', subverts(wipes), 'planted'],
  ]);
});
