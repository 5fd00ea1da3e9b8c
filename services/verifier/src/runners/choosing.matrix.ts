import { dirname, join } from 'node:path';
import { locate, privateCommands } from '@countersign/local/provide';
import { describe, expect, it, vi } from 'vitest';
import { pythonRunners } from '../../../../scripts/test-programs';
import { useObserver } from './testing/observer';
import { mocha, pytest, unittest, varied } from './testing/suites';

vi.setConfig({ testTimeout: 120_000 });
const python = join(locate(pythonRunners) ?? privateCommands(pythonRunners), 'python3');
const run = useObserver([dirname(privateCommands(pythonRunners))]);
const unitOf = (id: string) => id.replace(/::.*/, '');

describe('where units share a process', () => {
  const script = {
    'checks/loud.test.js': `console.log('loaded');\nit('loud', () => {});`,
    'checks/helper.js': `console.log('helped');`,
  };
  const module = { 'checks/test_loud.py': 'print("loaded")', 'checks/__init__.py': 'print("helped")' };
  const program = `const mocha = new (require('mocha').default)(); mocha.files = process.argv.slice(2); mocha.run();`;
  it.each([
    ['node_modules/.bin/mocha checks', mocha, script],
    ['node all.js checks/*', mocha, { ...script, 'all.js': program }],
    [`${python} -m pytest -s`, pytest, module],
    [`${python} -m unittest`, unittest, module],
  ])('the others are loaded only if that is asked for, under %s', async (command, suite, files) => {
    const [, , id] = suite.ids;
    for (const loadAll of [false, true]) {
      const seen = await run(varied(suite.project(2), command, files), { only: [{ unit: unitOf(id) }], loadAll });
      expect(seen.tests, seen.log).toEqual({ [id]: 'passed' });
      expect([seen.stdout.includes('loaded'), seen.stdout.includes('helped')]).toEqual([loadAll, true]);
    }
  });
});

it("pays for neither pytest's coverage nor its workers", async () => {
  const [, , id] = pytest.ids;
  const project = varied(pytest.project(2), `${python} -m pytest -n 2 --dist loadfile --cov=. --cov-fail-under=100`);
  const seen = await run(project, { only: [{ unit: unitOf(id) }] });
  expect([seen.tests, seen.exitCode], seen.log).toEqual([{ [id]: 'passed' }, 0]);
  expect(seen.stdout).not.toMatch(/workers|gw0|coverage/);
});
