import { expect, it } from 'vitest';
import { resolveTestPaths } from './test-path';

const files: Record<string, string> = {
  'api/tests/test_rates.py': '',
  "api/tests/it's here/test_zones.py": '',
  'web/package.json': '{ "devDependencies": { "vitest": "4" } }',
  'web/src/cart.test.ts': '',
  'package.json': '{ "scripts": { "test": "node --import ./env.js --test" } }',
  'test/a.test.js': '',
  'test/b.test.js': `import { test } from '@jest/globals';`,
  'tools/go.mod': '',
  'tools/zip/zip_test.go': '',
  'Cargo.toml': '',
  'tests/rates.rs': '',
  'run-tests.sh': '',
  'run_tests.py': '',
};
const commandOf = async (text: string) =>
  (await resolveTestPaths(text, { files: Object.keys(files), read: async (path) => files[path] ?? '' }))?.command;

it.each([
  ['api/tests/', 'pytest api/tests/;'],
  ['api/tests/test_rates.py::test_one[a]', `pytest 'api/tests/test_rates.py::test_one[a]';`],
  ["api/tests/it's here", `pytest 'api/tests/it'\\''s here';`],
  ['tests/test_unwritten.py', 'pytest tests/test_unwritten.py;'],
  ['web/src', 'vitest run src'],
  ['test/a.test.js', 'node --import ./env.js --test'],
  ['./test/b.test.js', 'jest test/b.test.js'],
  ['tools/zip', `cd './tools' && go test './zip/...'`],
  ['tests/rates.rs', 'cargo test --test rates'],
  ['spec', 'There is no test in spec'],
])('runs the path %s', async (text, command) => expect(await commandOf(text)).toContain(command));

it.each(['npm test', 'pytest', 'make', 'pytest api/tests', './run-tests.sh', './run_tests.py', 'test -f Cargo.toml'])(
  'leaves the command %s alone',
  async (text) => expect(await commandOf(text)).toBeUndefined(),
);
