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
])('gives only manifests to %j', (setup) => {
  expect(manifestsFor(setup, paths)).toEqual(paths.slice(0, 4));
});

it.each([
  'npm ci && npm run build',
  'npm ci; make',
  'npm install ./local',
  'pip install .',
  'pip install -e .',
  './setup.sh',
])('gives the whole tree to %j', (setup) => expect(manifestsFor(setup, paths)).toBeUndefined());

it.each([
  ['package.json', '{"dependencies": {"left": "^1"}, "scripts": {"test": "jest"}}', false],
  ['package.json', '{"scripts": {"prepare": "tsc"}}', true],
  ['package.json', '{"dependencies": {"local": "file:../local"}}', true],
  ['requirements.txt', 'flask==3\n-r more.txt\n', false],
  ['requirements.txt', 'flask==3\n-e .\n', true],
])('knows whether %s with %j needs other files', (path, text, expected) => {
  expect(reachesFurther('npm ci', path, text)).toBe(expected);
});

it('shares an install whose scripts are not run', () => {
  const manifest = '{"scripts": {"prepare": "tsc"}}';
  expect(reachesFurther('npm ci --ignore-scripts', 'package.json', manifest)).toBe(false);
  expect(reachesFurther('npm ci --ignore-scripts && npm install', 'package.json', manifest)).toBe(true);
});
