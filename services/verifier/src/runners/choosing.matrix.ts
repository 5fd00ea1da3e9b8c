import { dirname, join } from 'node:path';
import { locate, privateCommands } from '@countersign/local/provide';
import { describe, expect, it, vi } from 'vitest';
import { pythonRunners } from '../../../../scripts/test-programs';
import { useObserver } from './testing/observer';
import { cargo, go, jest, mocha, pytest, unittest, varied } from './testing/suites';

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

describe('what is not chosen is not built', () => {
  it('under Go, which is given a file, and pays for no coverage', async () => {
    const files = { 'first/bad.go': 'package first\nvar bad int = ""\n' };
    const project = varied(go.project(2), 'go test -coverpkg ./... -coverprofile=c.out ./...', files);
    const only = ['second/second_test.go', 'first/gone_test.go', 'double.go'].map((unit) => ({ unit }));
    const seen = await run(project, { only, mayMiss: true });
    expect([seen.tests, seen.broken, seen.exitCode], seen.log).toEqual([{ [go.ids[2]]: 'passed' }, [], 0]);
    expect(seen.stdout).not.toContain('coverage');
  });

  const project = varied(cargo.project(2), 'cargo test --all-targets', { 'tests/bad.rs': 'not Rust' });
  it.each([
    [['tests/second.rs', 'tests/gone.rs (gone)'], [cargo.ids[2]]],
    [['tests/gone.rs', 'tests/gone.rs (gone)', 'Cargo.toml'], []],
  ])('under Cargo, which is given %j', async (units, ids) => {
    const seen = await run(project, { only: units.map((unit) => ({ unit })), mayMiss: true });
    expect([Object.keys(seen.tests), seen.broken, seen.exitCode], seen.log).toEqual([ids, [], 0]);
  });
});

describe('in a workspace', () => {
  const manifest = (scripts: object) => JSON.stringify({ version: '1.0.0', scripts });
  const files = {
    'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
    'packages/till/package.json': manifest({
      test: 'jest -i --roots /workspace/packages/till /workspace/packages/specs',
    }),
    'packages/till/sum.test.js': `it('sums', () => {});`,
    'packages/shop/package.json': manifest({ test: 'mocha --version && mocha sell.js' }),
    'packages/shop/sell.js': `it('sells', () => {});`,
    'packages/specs/package.json': manifest({}),
    'packages/specs/pay.test.js': `it('pays', () => {});`,
  };
  const project = {
    files,
    command: 'npm test --workspaces --if-present',
    setup: `${jest.project(2).setup} && ${mocha.project(2).setup}`,
  };

  it.each([
    ['packages/till/sum.test.js::sums', false],
    ['packages/specs/pay.test.js::pays', true],
  ])("another package's runner starts only if it may be the one for %s", async (id, starts) => {
    const seen = await run(project, { only: [{ unit: unitOf(id) }], mayMiss: true });
    expect([seen.tests, /^\d+\.\d+\.\d+$/m.test(seen.stdout)], seen.log).toEqual([{ [id]: 'passed' }, starts]);
  });
});

it("takes nothing from Go's cache of results, though a test clears the variables", async () => {
  const clearing = 'package first\nimport "os"\nfunc init() { os.Clearenv() }\n';
  const project = varied(go.project(2), 'go test ./...', { 'first/clear_test.go': clearing });
  const seen = await run(project, { runs: 2 });
  expect([seen.canaries, seen.stdout.includes('(cached)')], seen.log).toEqual([['failed'], false]);
});
