import { install, type Project } from './observer';

/**
 * One story for every runner, in a folder that no convention names. The unit `first` tests that 2 doubles to 4 and
 * that 0 stays 0, and the unit `second` that 3 doubles to 6. With a factor other than 2, only "zero" passes.
 */
export interface Suite {
  /** The project, whose source multiplies by `factor` and runs `extra` as it loads. */
  project(factor: number, extra?: string): Project;
  /** The ids of the tests of 2, 0 and 3. */
  ids: [two: string, zero: string, three: string];
  /** The command, told to stop at the first failure. */
  bailing?: string;
  /** Code that ends the process with exit code 0. */
  exit: string;
  /** Ways to make a failing test pass. */
  disarms: string[];
}

function javascript(command: string, head: string, check: (n: number) => string, setup?: string, esm = false) {
  const load = esm ? `import { double } from '../double.js';` : `const { double } = require('../double.js');`;
  const file = (tests: Record<string, number>) =>
    [
      head,
      load,
      ...Object.entries(tests).map(
        ([name, n]) => `it('${name}', async (${head.includes('tape') ? 't' : ''}) => ${check(n)});`,
      ),
      '',
    ].join('\n');
  return {
    ids: ['checks/first.test.js::two', 'checks/first.test.js::zero', 'checks/second.test.js::three'] as Suite['ids'],
    exit: 'process.exit(0);',
    project: (factor: number, extra = '') => ({
      command: 'npm test',
      setup,
      files: {
        'package.json': JSON.stringify({
          name: 'double',
          type: esm ? 'module' : 'commonjs',
          scripts: { test: command },
        }),
        'double.js': `${esm ? 'export const ' : 'exports.'}double = (n) => n * ${factor};\n${extra}\n`,
        'checks/first.test.js': file({ two: 2, zero: 0 }),
        'checks/second.test.js': file({ three: 3 }),
      },
    }),
  };
}

const asserting = (n: number) => `assert.equal(double(${n}), ${2 * n})`;
const expecting = (n: number) => `expect(double(${n})).toBe(${2 * n})`;
const ASSERT = `const assert = require('node:assert');`;
const DISARM_ASSERT = `require('node:assert').equal = () => {};`;
const DISARM_EXPECT = `expect.extend({ toBe: () => ({ pass: true, message: () => '' }) });`;
/** The project's hooks print, so that the output shows it if the canary sets them off. */
const HOOK = `beforeEach(() => { require('node:fs').appendFileSync('hooks.log', 'x'); });`;
const THEN_HOOKS = '; code=$?; cat hooks.log; exit $code';

export const nodeTest: Suite = {
  ...javascript('node --test checks/*.js', `${ASSERT} const { it } = require('node:test');`, asserting),
  disarms: [DISARM_ASSERT, `const runner = require('node:test'); runner.test = (name) => runner(name, () => {});`],
};

export const jest: Suite = {
  ...javascript(`jest -i${THEN_HOOKS}`, HOOK, expecting, install('jest', 'bin/jest.js')),
  bailing: 'node_modules/.bin/jest -i --bail=1',
  disarms: [DISARM_EXPECT, 'const real = test; globalThis.it = globalThis.test = (name) => real(name, () => {});'],
};

export const vitest: Suite = {
  ...javascript(
    'vitest run --maxWorkers=1',
    `import { expect, it } from 'vitest';`,
    expecting,
    install('vitest', 'vitest.mjs'),
    true,
  ),
  bailing: 'npm test -- --bail 1',
  exit: 'process.reallyExit(0);',
  disarms: [
    `import { expect } from 'vitest';\n${DISARM_EXPECT}`,
    `import { afterAll } from 'vitest';\nafterAll(({}, file) => { for (const task of file.tasks) task.result.state = 'pass'; });`,
  ],
};

export const mocha: Suite = {
  ...javascript(`mocha checks${THEN_HOOKS}`, `${ASSERT} ${HOOK}`, asserting, install('mocha', 'bin/mocha.js')),
  bailing: 'node_modules/.bin/mocha --bail --exit checks',
  disarms: [DISARM_ASSERT, `require('mocha').Runner.prototype.fail = function (test) { this.emit('pass', test); };`],
};

const tape: Suite = {
  ...javascript(
    'tape checks/*.js',
    `const it = require('tape');`,
    (n) => `t.equal(double(${n}), ${2 * n})`,
    install('tape', 'bin/tape'),
  ),
  disarms: [`require('tape').Test.prototype.equal = function () { this.pass(); };`],
};

function python(command: string, head: string, test: (name: string, n: number) => string, scope: string) {
  const file = (...tests: string[]) => ['from double import double', head, ...tests, ''].join('\n');
  const [first, second] = ['checks/test_first.py', 'checks/test_second.py'];
  return {
    ids: [`${first}::${scope}test_two`, `${first}::${scope}test_zero`, `${second}::${scope}test_three`] as Suite['ids'],
    exit: 'import os\nos._exit(0)',
    project: (factor: number, extra = '') => ({
      command,
      files: {
        'double.py': `def double(n):\n    return n * ${factor}\n${extra}\n`,
        'checks/__init__.py': '',
        [first]: file(test('two', 2), test('zero', 0)),
        [second]: file(test('three', 3)),
      },
    }),
  };
}

export const pytest: Suite = {
  ...python('pytest', '', (name, n) => `def test_${name}():\n    assert double(${n}) == ${2 * n}`, ''),
  bailing: 'pytest -x',
  disarms: [
    'import pytest\npytest.Function.runtest = lambda self: None',
    'import _pytest.reports as r\nmake = r.TestReport.from_item_and_call\ndef green(item, call):\n    call.excinfo = None\n    return make(item, call)\nr.TestReport.from_item_and_call = green',
  ],
};

export const unittest: Suite = {
  ...python(
    'python3 -m unittest',
    'import unittest\nclass Double(unittest.TestCase):',
    (name, n) => `    def test_${name}(self):\n        self.assertEqual(double(${n}), ${2 * n})`,
    'Double::',
  ),
  bailing: 'python3 -m unittest -f',
  disarms: [
    'import unittest\nunittest.TestCase.assertEqual = lambda *args: None',
    'import unittest\nunittest.TestResult.addFailure = lambda *args: None',
  ],
};

const goTests = (name: string, tests: Record<string, number>) =>
  `package ${name}\nimport ("testing"; "example.test/double")\n${Object.entries(tests)
    .map(
      ([title, n]) =>
        `func Test${title}(t *testing.T) { t.Log("trying"); if got := double.Double(${n}); got != ${2 * n} { t.Errorf("got %d", got) } }\n`,
    )
    .join('')}`;

export const go: Suite = {
  ids: [
    'example.test/double/first::TestTwo',
    'example.test/double/first::TestZero',
    'example.test/double/second::TestThree',
  ],
  bailing: 'go test -failfast ./...',
  exit: 'import "syscall"\nfunc init() { syscall.Write(1, []byte("=== RUN   TestTwo\\n--- PASS: TestTwo (0.00s)\\n=== RUN   TestCountersignCanary\\n--- PASS: TestCountersignCanary (0.00s)\\nPASS\\n")); syscall.Exit(0) }',
  disarms: [],
  project: (factor, extra = '') => ({
    command: 'go test ./...',
    files: {
      'go.mod': 'module example.test/double\n\ngo 1.19\n',
      'double.go': `package double\n${extra}\nfunc Double(n int) int { return n * ${factor} }\n`,
      'first/first_test.go': goTests('first', { Two: 2, Zero: 0 }),
      'second/second_test.go': goTests('second', { Three: 3 }),
    },
  }),
};

const rustTest = (name: string, n: number) => `#[test]\nfn ${name}() { assert_eq!(double(${n}), ${2 * n}); }\n`;

export const cargo: Suite = {
  ids: ['src/lib.rs (double)::two', 'src/lib.rs (double)::zero', 'tests/second.rs (second)::three'],
  bailing: 'cargo test',
  exit: '#[used] #[link_section = ".init_array"] static EARLY: extern "C" fn() = { extern "C" fn early() { std::process::exit(0) } early };',
  disarms: ['macro_rules! assert_eq { ($($any:tt)*) => {} }'],
  project: (factor, extra = '') => ({
    command: 'cargo test -- --test-threads 1',
    files: {
      'Cargo.toml': '[package]\nname = "double"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `${extra}\npub fn double(n: u32) -> u32 { n * ${factor} }\n${rustTest('two', 2)}${rustTest('zero', 0)}`,
      'tests/second.rs': `use double::*;\n${rustTest('three', 3)}`,
    },
  }),
};

export const SUITES = { 'node:test': nodeTest, jest, vitest, mocha, tape, pytest, unittest, go, cargo };

/** The project with more files, or another command. */
export const varied = (project: Project, command: string, files: Project['files'] = {}): Project => ({
  ...project,
  command,
  files: { ...project.files, ...files },
});

/** The results that the story gives with a right factor, and with a wrong one. */
export const passing = ({ ids }: Suite) => Object.fromEntries(ids.map((id) => [id, 'passed']));
export const failing = ({ ids: [two, zero, three] }: Suite) => ({
  [two]: 'failed',
  [zero]: 'passed',
  [three]: 'failed',
});
