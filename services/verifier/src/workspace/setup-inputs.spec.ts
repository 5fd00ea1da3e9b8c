import { expect, it } from 'vitest';
import { manifestsFor, reachesFurther } from './setup-inputs';

const paths = [
  'package.json',
  'web/package-lock.json',
  'requirements/dev.txt',
  'go.sum',
  'src/lib.rs',
  'notes.txt',
  'a.js',
];

it.each([
  'npm ci',
  'npm install --no-audit --omit=optional',
  'python3 -m venv .venv && .venv/bin/pip install -q -r requirements/dev.txt pytest==9.0',
  'go mod download\r\n',
  '(command -v pnpm || npm install -g --prefix ~/.local pnpm@10) && pnpm install --frozen-lockfile',
  '# Both halves.\nnpm ci; pip install \\\n  "pytest"',
])('gives only manifests to %j', async (setup) => {
  expect(await manifestsFor(setup, paths)).toEqual(paths.slice(0, 4));
});

it.each([
  'npm ci && npm run build',
  'npm ci; make',
  '(npm ci || make)',
  'npm install ./local',
  'pip install .',
  'pip install -e .',
  './setup.sh',
  'npm ci < answers',
  'NODE_OPTIONS=--require=./hook.js npm ci',
  'pip install $(cat list)',
])('gives the whole tree to %j', async (setup) => expect(await manifestsFor(setup, paths)).toBeUndefined());

it.each([
  ['package.json', '{"dependencies": {"left": "^1"}, "scripts": {"test": "jest"}}', false],
  ['package.json', '{"scripts": {"prepare": "tsc"}}', true],
  ['package.json', '{"dependencies": {"local": "file:../local"}}', true],
  ['requirements.txt', 'flask==3\n-r more.txt\n', false],
  ['requirements.txt', 'flask==3\n-e .\n', true],
])('knows whether %s with %j needs other files', async (path, text, expected) => {
  expect(await reachesFurther('npm ci', [[path, text]])).toBe(expected);
});

it('shares an install whose scripts are not run', async () => {
  const manifest = '{"scripts": {"prepare": "tsc"}}';
  expect(await reachesFurther('npm ci --ignore-scripts', [['package.json', manifest]])).toBe(false);
  expect(await reachesFurther('npm ci --ignore-scripts && npm install', [['package.json', manifest]])).toBe(true);
});

it.each([
  ['packages: [packages/*]', '{"dependencies": {"core": "workspace:*"}}', false],
  ['packages: [packages/*]', '{"bin": "cli.js"}', true],
  ['packages: [packages/*]', '{"dependenciesMeta": {"core": {"injected": true}}}', true],
  ['packages: [packages/*]\ninjectWorkspacePackages: true', '{}', true],
  ['onlyBuiltDependencies: [esbuild]', '{"bin": "cli.js"}', false],
])('knows whether the workspace %j with the package %j needs other files', async (workspace, manifest, expected) => {
  const manifests = Object.entries({ 'pnpm-workspace.yaml': workspace, 'packages/a/package.json': manifest });
  expect(await reachesFurther('pnpm install', manifests)).toBe(expected);
});
