import fc from 'fast-check';
import { expect, it } from 'vitest';
import { node } from './node';
import { filesOf } from './testing/files';

type Files = Record<string, string>;
const detect = (manifest: unknown, files: Files = {}) =>
  node(filesOf({ 'package.json': `\uFEFF${JSON.stringify(manifest)}`, ...files }));
const BRING = 'npm install -g --prefix ~/.local';

it.each<[string | undefined, Files, string]>([
  [undefined, {}, 'npm install'],
  [undefined, { 'package-lock.json': '' }, 'npm ci'],
  [
    undefined,
    { 'pnpm-lock.yaml': "lockfileVersion: '6.0'\r\n" },
    `(command -v pnpm || ${BRING} pnpm@8) && pnpm install --frozen-lockfile`,
  ],
  ['pnpm@9.1.0+sha512.ab', { 'yarn.lock': '' }, `${BRING} pnpm@9.1.0 && pnpm install`],
  ['pnpm@https://example.test/x; ls', {}, `(command -v pnpm || ${BRING} pnpm@10) && pnpm install`],
  [undefined, { 'yarn.lock': '' }, `(command -v yarn || ${BRING} yarn@1) && yarn install --frozen-lockfile`],
  [
    undefined,
    { 'yarn.lock': '__metadata:\r\n  version: 6' },
    `${BRING} @yarnpkg/cli-dist@3 && yarn install --immutable`,
  ],
  [
    'yarn@4.1.0',
    { '.yarnrc.yml': 'yarnPath: y.cjs' },
    `(command -v yarn || ${BRING} yarn@1) && yarn install --no-immutable`,
  ],
  [undefined, { 'bun.lock': '' }, `(command -v bun || ${BRING} bun@1) && bun install --frozen-lockfile`],
])('with the manager %s and %j, installs by %s', (packageManager, files, setup) => {
  expect(detect({ packageManager, scripts: { test: 'vitest' } }, files)?.setup).toBe(setup);
});

const member = { 'packages/a/package.json': '{"scripts": {"test": "jest", "build": "tsc", "lint": "eslint ."}}' };
const workspaces = ['packages/*'];

it.each<[object, Files, string | undefined]>([
  [{ scripts: { test: 'vitest' } }, {}, 'npm test'],
  [{ scripts: { test: 'vitest' } }, { 'bun.lockb': '' }, 'bun run test'],
  [{ scripts: { test: 'echo "Error: no test specified" && exit 1' } }, {}, undefined],
  [{ scripts: { test: 'xo && ava' } }, {}, 'npm test -- --tap'],
  [{ scripts: { test: 'jest --watch', 'test:ci': 'jest' } }, {}, 'npm run test:ci'],
  [{ scripts: { test: 'jest --watchAll=false' } }, {}, 'npm test'],
  [{ scripts: { pretest: 'tsc', test: 'jest --watchAll -i' } }, {}, "npx -c 'tsc && jest -i'"],
  [{ scripts: { test: 'xo && ava && tsd' } }, {}, "npx -c 'xo && ava --tap && tsd'"],
  [{ scripts: { test: 'vitest watch' } }, { '.yarnrc.yml': '' }, 'yarn exec vitest'],
  [{}, { 'bun.lock': '', 'a.test.ts': '' }, 'bun test'],
  [{}, { 'test/a.test.js': '' }, 'node --test'],
  [{ devDependencies: { '@playwright/test': '1' } }, { 'e2e/a.spec.ts': '' }, 'npx playwright test'],
  [{}, member, undefined],
  [{ workspaces }, member, 'npm run test --workspaces --if-present'],
  [{ workspaces }, { ...member, 'yarn.lock': '' }, 'npm run test --workspaces --if-present'],
  [{ workspaces, packageManager: 'yarn@4.1.0' }, member, 'yarn workspaces foreach --all run test'],
  [{ workspaces }, { ...member, 'bun.lock': '' }, "bun run --filter '*' test"],
  [{}, { ...member, 'pnpm-workspace.yaml': 'packages: [packages/*]' }, 'pnpm -r --no-sort run test'],
  [
    { workspaces, devDependencies: { turbo: '2' } },
    { ...member, 'turbo.json': '{"tasks": {"test": {}}}' },
    'npx turbo run test',
  ],
  [{ devDependencies: { nx: '24' } }, { 'nx.json': '{}', 'libs/a/a.spec.ts': '' }, 'npx nx run-many -t test'],
])('tests %j with %j by %s', (manifest, files, test) => {
  expect(detect(manifest, files)?.test).toBe(test);
});

it.each<[Files, Files, string | undefined]>([
  [{ build: 'tsc' }, {}, 'npm run build'],
  [{ build: 'tsc', generate: 'node make.js' }, {}, 'npm run generate && npm run build'],
  [{ build: 'npm run generate && tsc', generate: 'node make.js' }, {}, 'npm run build'],
  [{ build: 'tsc', pretest: 'npm run build' }, {}, undefined],
  [{ build: 'tsc --watch' }, {}, undefined],
  [{}, member, 'npm run build --workspaces --if-present'],
])('offers for %j and %j the build %s', (scripts, files, build) => {
  expect(detect({ workspaces, scripts: { test: 'jest', ...scripts } }, files)?.build).toBe(build);
});

it.each<[Files, Files]>([
  [{}, { types: 'npx tsc --noEmit' }],
  [
    { lint: 'eslint .', typecheck: 'tsc -b' },
    { lint: 'npm run lint', types: 'npm run typecheck' },
  ],
  [{ lint: 'run-s lint:*', 'lint:js': 'eslint .', 'lint:types': 'tsc' }, { lint: 'npm run lint' }],
  [{ lint: 'npm run js', js: 'eslint --fix .', types: 'tsc' }, { types: 'npm run types' }],
  [{ test: 'npm run lint && tsc --noEmit && jest', lint: 'eslint .', types: 'tsc --noEmit' }, {}],
])('finds in %j the linters %j', (scripts, linters) => {
  const manifest = { scripts: { test: 'jest', ...scripts }, devDependencies: { typescript: '6' } };
  expect(detect(manifest, { 'tsconfig.json': '' })?.linters).toEqual(linters);
});

it('installs Playwright’s browsers only for tests that ask for them', () => {
  const setupFor = (use: string) =>
    detect({ scripts: { test: 'playwright test' } }, { 'playwright.config.ts': `use: { ${use} }` })?.setup;
  expect(setupFor("...devices['Pixel 5']")).toBe('npm install && npx playwright install');
  expect(setupFor("browserName: 'chromium', channel: 'chrome'")).toBe('npm install');
});

it('takes any JSON as a manifest', () => {
  const keys = fc.constantFrom('scripts', 'workspaces', 'dependencies', 'packageManager', 'devEngines');
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue())), (manifest) => {
      expect(detect(manifest, { 'a.test.js': '' })?.test).toBe('node --test');
    }),
    { seed: 1 },
  );
});
