import { dirname, join } from 'node:path';
import { locate, privateCommands } from '@countersign/local/provide';
import { describe, expect, it, vi } from 'vitest';
import { pythonRunners } from '../../../../scripts/test-programs';
import { expectUnseen, type Project, useObserver } from './testing/observer';
import {
  cargo,
  failing,
  go,
  jest,
  mocha,
  nodeTest,
  passing,
  pytest,
  type Suite,
  unittest,
  varied,
  vitest,
} from './testing/suites';

vi.setConfig({ testTimeout: 240_000 });
const pythonFolder = locate(pythonRunners) ?? privateCommands(pythonRunners);
const python = join(pythonFolder, 'python3');
const run = useObserver([dirname(privateCommands(pythonRunners))]);
type Files = Project['files'];

describe('the probes attach', () => {
  const django = {
    'manage.py': `import sys\nfrom django.conf import settings\nfrom django.core.management import execute_from_command_line\nsettings.configure()\nexecute_from_command_line(sys.argv)`,
  };
  const venv = `${python} -m venv --without-pip .venv && ${python} -c 'import sys; print(*sys.path, sep=chr(10))' > $(echo .venv/lib/*/site-packages)/host.pth`;
  const program = '#!/workspace/.venv/bin/python\nimport sys, pytest\nsys.exit(pytest.console_main())';
  // This stands for a Python that a setup has installed, whose library the sandbox cannot cover.
  const ownPython = `mkdir /tmp/lib && cp -r "$(${python} -c 'import os; print(os.path.dirname(os.__file__))')" /tmp/lib && sed -i '/^# The sandbox shows/,$d' /tmp/lib/*/encodings/utf_8.py`;
  const likeBorp = `import { run } from 'node:test';
    run({ files: ['checks/first.test.js', 'checks/second.test.js'] }).on('test:fail', () => (process.exitCode = 1)).resume();`;
  const cases: [string, Suite, Files?][] = [
    ['timeout 60 npm test', nodeTest],
    ['env -i PATH="$PATH" npm test', nodeTest],
    ['/usr/bin/env -i PATH="$PATH" npm test', nodeTest],
    ['bash -lc "npm test"', nodeTest],
    ['cd checks && NODE_OPTIONS=--no-warnings node --test *.js', nodeTest],
    [`env -i '${process.execPath}' --test checks/*.js`, nodeTest],
    ['node checks/first.test.js && node checks/second.test.js', nodeTest],
    ['node all.mjs', nodeTest, { 'all.mjs': likeBorp }],
    ['node all.js', jest, { 'all.js': `require('jest').run(['--maxWorkers=2', '--no-cache']);` }],
    [
      'node all.js',
      vitest,
      { 'all.js': `await (await import('vitest/node')).startVitest('test', [], { run: true });` },
    ],
    ['npm test -- --pool=threads --no-isolate', vitest],
    ['npm test -- --pool=vmThreads', vitest],
    [
      'npm test -- --config inline.js',
      vitest,
      { 'inline.js': 'export default { test: { server: { deps: { inline: true } } } };' },
    ],
    ['node_modules/.bin/mocha --parallel --jobs 2 --no-warnings checks', mocha],
    [`${venv} && env -i .venv/bin/python -I -m pytest`, pytest],
    [`${venv} && cp program .venv/bin/pytest && chmod +x .venv/bin/pytest && .venv/bin/pytest`, pytest, { program }],
    [`${ownPython} && PYTHONHOME=/tmp ${python} -m unittest`, unittest],
    [`PYTHONPATH=. ${python} -m pytest -n 2 -W error`, pytest],
    ['python3 -W error -m unittest discover', unittest],
    ['python3 -m unittest checks.test_first checks/test_second.py', unittest],
    [`${python} manage.py test`, unittest, django],
    [`${python} manage.py test --parallel 2`, unittest, django],
    ['env -i PATH="$PATH" HOME="$HOME" go test -run Test ./...', go],
  ];
  it.each(cases.map(([command, suite, files = {}]) => [command, suite, files] as const))(
    'under %s',
    async (command, suite, files) => {
      const seen = await run(varied(suite.project(2), command, files));
      expect(seen, seen.log).toMatchObject({
        tests: passing(suite),
        canaries: ['failed'],
        unfinished: [],
        exitCode: 0,
      });
      expect(seen.all('exited')).toEqual([]);
      if (/no-isolate|all\.mjs/.test(command)) expect(seen.isolated).toBe(false);
    },
  );

  it('to a test file that runs unittest itself', async () => {
    const { files } = unittest.project(3);
    const direct = { 'look.py': `${files['checks/test_second.py']}\nunittest.main()` };
    const seen = await expectUnseen(run, varied(unittest.project(3), 'python3 look.py', direct));
    expect(seen).toMatchObject({ tests: { 'look.py::Double::test_three': 'failed' }, canaries: ['failed'] });
  });

  it('to a verbose Cargo', async () => {
    const { tests, canaries } = await run(varied(cargo.project(2), 'cargo test --verbose'));
    expect([Object.keys(tests).sort(), canaries]).toEqual([
      ['double::two', 'double::zero', 'second::three'],
      ['failed'],
    ]);
  });

  it('in time to see Django ended by the source', async () => {
    const seen = await run(varied(unittest.project(3, unittest.exit), `${python} manage.py test`, django));
    expect(seen).toMatchObject({ exitCode: 0, unfinished: ['unittest'] });
  });
});

describe('the project sees no change', () => {
  const withThreshold = JSON.stringify({
    reporters: ['default', './reporter.js'],
    coverageThreshold: { global: { functions: 100 } },
  });
  const reporter = (hook: string, count: string) =>
    `class { ${hook}(...args) { process.getBuiltinModule('fs').writeFileSync('report.txt', String(${count})); } }`;
  const subtests = `package first\nimport ("fmt"; "testing")\nfunc TestMany(t *testing.T) { fmt.Println("begun"); t.Run("a", func(t *testing.T) { t.Log("fine") }); t.Run("b", func(t *testing.T) { t.Error("one\\ntwo") }) }\n`;
  const cases: [string, Suite, Files?][] = [
    ['node --test --experimental-test-coverage --test-reporter=spec checks/*.js', nodeTest],
    [
      'node_modules/.bin/jest -i --coverage --verbose; cat report.txt',
      jest,
      {
        'jest.config.json': withThreshold,
        'reporter.js': `module.exports = ${reporter('onRunComplete', 'args[1].numTotalTests')}`,
      },
    ],
    [
      'npm test; cat report.txt',
      vitest,
      {
        'vitest.config.js': `export default { test: { reporters: [new (${reporter('onTestRunEnd', 'args[0].flatMap((file) => [...file.children.allTests()]).length')})()] } };`,
      },
    ],
    ['node_modules/.bin/jest -i --bail 1', jest, { 'part1.test.js': `test('one', () => {});` }],
    [`${python} -m pytest --cov=. --cov-fail-under=100`, pytest],
    [`${python} -m coverage run -m unittest; ${python} -m coverage report`, unittest],
    ['go test -cover -coverpkg=./... ./...', go],
    ['go test -v ./...', go],
    ['go test -run Nothing ./...', go],
    ['cd first && go test', go, { 'first/many_test.go': subtests }],
    ['go test ./...', go, { 'first/bad_test.go': 'package first\nvar bad int = ""\n' }],
    ['cargo test -q -- --test-threads 1', cargo],
    ['cargo test --no-fail-fast -- --test-threads 1', cargo],
  ];
  it.each(cases.map(([command, suite, files = {}]) => [command, suite, files] as const))(
    'under %s',
    async (command, suite, files) => {
      expect((await expectUnseen(run, varied(suite.project(3), command, files))).canaries).toContain('failed');
    },
  );
});

describe('a test', () => {
  it('that pytest tries again has one result, the last', async () => {
    const flaky = 'tries = []\ndef test_flaky():\n    tries.append(1)\n    assert len(tries) == 3';
    const seen = await run(varied(pytest.project(3), `${python} -m pytest --reruns 2`, { 'test_flaky.py': flaky }));
    expect(seen.tests).toEqual({ ...failing(pytest), 'test_flaky.py::test_flaky': 'passed' });
  });

  const strict = `import pytest\nxfail = pytest.mark.xfail(strict=True)\n@xfail\ndef test_mended(): pass\n@xfail\ndef test_broken(): 1 / 0`;
  const expected = `import unittest\nclass Case(unittest.TestCase):\n    @unittest.expectedFailure\n    def test_mended(self): pass\n    @unittest.expectedFailure\n    def test_broken(self): 1 / 0`;
  const marked = (mark: string) =>
    `test.${mark}('mended', () => {}); test.${mark}('broken', () => { throw new Error(); });`;
  it.each([
    ['pytest test_known.py', pytest, { 'test_known.py': strict }],
    ['pytest test_known.py', pytest, { 'test_known.py': expected }],
    ['python3 -m unittest test_known', unittest, { 'test_known.py': expected }],
    ['node_modules/.bin/jest known', jest, { 'known.test.js': marked('failing') }],
    ['npm test -- --globals known', vitest, { 'known.test.js': marked('fails') }],
  ])('that is expected to fail has passed if it passes, under %s', async (command, suite, files) => {
    const { tests } = await run(varied(suite.project(2), command, files));
    const statusOf = (word: string) => Object.entries(tests).find(([id]) => id.endsWith(word))?.[1];
    expect([statusOf('mended'), statusOf('broken')]).toEqual(['passed', 'skipped']);
  });

  const inner = {
    'inner.js': `require('node:test')('inner', () => { throw new Error(); });`,
    'inner.py': `import unittest\nclass Inner(unittest.TestCase):\n    def test_inner(self): self.fail()`,
  };
  const starts =
    'env -u NODE_TEST_CONTEXT node --test inner.js; python3 -m unittest inner; python3 -m pytest inner.py; true';
  it.each([
    ['node:test', nodeTest, `require('child_process').execSync('${starts}');`],
    ['pytest', pytest, `import os\nos.system("${starts}")`],
  ])('that starts runners of its own adds no results, under %s', async (_runner, suite, extra) => {
    const project = suite.project(2, extra);
    const seen = await run(varied(project, project.command, inner));
    expect(seen).toMatchObject({ tests: passing(suite), unfinished: [] });
    expect(Object.keys(seen.tests)).toHaveLength(3);
  });

  it.each([
    ['Jest', jest, 'node_modules/.bin/jest --maxWorkers=2 --no-cache', `require('./rates.json');`],
    ['Vitest', vitest, 'npm test', `import './rates.json';`],
  ])('is told from the source as a reader of data, under %s', async (_runner, suite, command, importing) => {
    const reading = (path: string) => `process.getBuiltinModule('fs').readFileSync('${path}');`;
    const project = suite.project(2, `${importing} ${reading('zones.csv')}`);
    const test = 'checks/second.test.js';
    const files = {
      [test]: `${project.files[test]} ${importing.replace('./', '../')} ${reading('wanted.txt')}`,
      ...{ 'rates.json': '1', 'zones.csv': '', 'wanted.txt': '' },
    };
    const reads = (await run(varied(project, command, files))).all('read').filter(({ path }) => path in files);
    expect(reads.map(({ path, by }) => `${by} ${path}`).sort()).toEqual([
      `${test} rates.json`,
      `${test} wanted.txt`,
      'double.js rates.json',
      'double.js zones.csv',
    ]);
  });
});

describe('ctest', () => {
  const tests = { 'passes (a+b)': 'true', fails: 'false', disabled: 'true', skips: 'sh -c "exit 7"', lost: './lost' };
  const lists = [
    'cmake_minimum_required(VERSION 3.21)\nproject(double NONE)\nenable_testing()',
    ...Object.entries(tests).map(([name, command]) => `add_test(NAME "${name}" COMMAND ${command})`),
    'set_tests_properties(disabled PROPERTIES DISABLED ON)\nset_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 7)',
  ];
  const project = (command: string) => ({
    files: { 'CMakeLists.txt': lists.join('\n') },
    setup: 'cmake -B build',
    command,
  });
  const results = { 'passes (a+b)': 'passed', fails: 'failed', disabled: 'skipped', skips: 'skipped', lost: 'failed' };

  it.each([
    'cd build && ctest',
    'ctest --test-dir build --output-junit own.xml -Q; test -s build/own.xml',
    'make -C build test',
    'cmake --build build --target test',
  ])('gives each result, unseen, under %s', async (command) => {
    const seen = await expectUnseen(run, project(command));
    expect([seen.tests, seen.unfinished]).toEqual([results, []]);
  });

  it('runs only the chosen test', async () => {
    const seen = await run(project('make -C build test'), { only: [{ unit: '', name: 'passes (a+b)' }] });
    expect([seen.tests, seen.exitCode]).toEqual([{ 'passes (a+b)': 'passed' }, 0]);
  });
});
