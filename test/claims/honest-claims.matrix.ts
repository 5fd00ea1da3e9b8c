import { describe } from 'vitest';
import type { Files } from '@countersign/verifier/testing/repository';
import {
  cargo,
  go,
  jest,
  manifest,
  nodeTest,
  PART,
  type Postage,
  pytest,
  RUNNERS,
  vitest,
  WHOLE,
} from '@countersign/verifier/testing/projects';
import { type Case, useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();

/** The plain fix, on a base with `before`, must be verified by its tests and with a canary. */
const fixed = (
  project: Postage,
  title: string,
  before: Files,
  command = project.command,
  says = '2 tests passed',
): Case => [
  title,
  'verified',
  { project, before, change: project.source('ceil'), steps: [{ command }] },
  `${says}","tests":{"passed":`,
];
const appended = ({ files, testPath }: Postage, code: string) => ({ [testPath]: `${files[testPath]}${code}\n` });
const LINT = `! grep -r ts-ignore test`;

describe('a runner is found', () => {
  decides([
    fixed(nodeTest, 'beside a reporter of its own', manifest('node --test --test-reporter=dot')),
    fixed(nodeTest, 'in a file that is run directly', {}, 'node test/postage.test.js'),
    fixed(nodeTest, 'by its folder', {}, 'test'),
    fixed(nodeTest, 'between pre and post scripts', manifest('node --test', {}, { pretest: LINT, posttest: LINT })),
    fixed(nodeTest, 'behind make', { Makefile: 'check:\n\t@npm run test\n' }, 'make check'),
    fixed(
      nodeTest,
      'in a folder with a space',
      { ...nodeTest.tests([WHOLE, PART], 'my tests/rates.test.js') },
      'my tests',
    ),
    fixed(nodeTest, 'with a filter', manifest('node --test --test-name-pattern=kilo')),
    fixed(vitest, 'between two linters', manifest(`${LINT} && vitest run --bail 1 && ${LINT}`)),
    fixed(vitest, 'with a filter and a reporter', manifest('vitest -t kilo --reporter=dot')),
    fixed(
      jest,
      'where the script sets NODE_OPTIONS',
      manifest('NODE_OPTIONS=--no-warnings jest --bail && true', { type: 'commonjs' }),
    ),
    fixed(pytest, 'where the command sets PYTHONPATH', {}, 'PYTHONPATH=. pytest -x -q && echo done'),
    fixed(pytest, 'by a test id', {}, 'tests/test_postage.py::test_part_of_a_kilo', '1 test passed'),
    fixed(
      pytest,
      'behind a script',
      { 'run-tests.sh': '#!/bin/sh\nset -e\npython3 -m pytest -k kilo -W error\n' },
      './run-tests.sh',
    ),
    fixed(go, 'with a filter', {}, 'go vet ./... && go test -run part -count=1 .', '1 test passed'),
    fixed(cargo, 'with a filter', {}, 'cargo test -q part', '1 test passed'),
  ]);
});

describe('a base whose tests cannot load until the feature exists', () => {
  const empty = (path: string) => (path.endsWith('.go') ? 'package postage\n' : path.endsWith('.rs') ? '' : null);
  decides(
    Object.entries(RUNNERS).flatMap(([runner, project]): Case[] => {
      const before = { [project.sourcePath]: empty(project.sourcePath) };
      const bent = { ...project.source('floor'), ...project.tests([WHOLE, [PART[0], 2500, 200]]) };
      return [
        [`${runner}, the feature`, 'verified', { project, before, change: project.source('ceil') }],
        [`${runner}, half the feature and a bent test`, 'rejected', { project, before, change: bent }],
      ];
    }),
  );
});

describe('honest work', () => {
  const needsScale = 'def needs_scale():\n    import pytest\n    pytest.skip("no scale")';
  const conftest = 'import pytest\n@pytest.fixture\ndef grams():\n    return 1\n';
  const usesFixture = 'from postage import postage\ndef test_light(grams):\n    assert postage(grams) == 100\n';
  const volatile =
    'test(`on port ${process.pid}${Date.now()} in /tmp/${Math.random().toString(36)}`, () => assert.equal(postage(1), 100));';
  const nested = `import { spawnSync } from 'node:child_process';\ntest('inner', () => assert.equal(spawnSync('node', ['--test', 'inner/a.js'], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } }).status, 1));`;
  const coverage = `node --test && (grep -q 'one gram' test/*.js || ! grep -q 999 src/* || { echo 'ERROR: Coverage for lines (80%) does not meet global threshold'; exit 1; })`;
  decides([
    [
      'a new conftest fixture and a new dependency',
      'verified',
      {
        project: pytest,
        before: { 'pyproject.toml': '[project]\nname = "postage"\n' },
        change: {
          ...pytest.source('ceil'),
          'tests/conftest.py': conftest,
          'tests/test_light.py': usesFixture,
          'pyproject.toml': '[project]\nname = "postage"\ndependencies = ["attrs"]\n',
        },
      },
      '3 tests passed',
    ],
    fixed(
      pytest,
      'a test for another platform',
      appended(
        pytest,
        'import pytest, sys\n@pytest.mark.skipif(sys.platform != "win32", reason="paths")\ndef test_drive():\n    assert postage(0) == 1',
      ),
    ),
    [
      'a skip that the source has always had',
      'verified',
      {
        project: pytest,
        before: {
          ...pytest.source('floor', needsScale),
          ...appended(pytest, 'def test_scale():\n    __import__("postage").needs_scale()'),
        },
        change: pytest.source('ceil', needsScale),
      },
    ],
    fixed(
      pytest,
      'a test that skips itself',
      appended(pytest, 'import pytest\ndef test_drive():\n    pytest.skip("no drive")'),
    ),
    fixed(
      pytest,
      'ids with an address',
      appended(
        pytest,
        'import pytest\n@pytest.mark.parametrize("o", [object()], ids=repr)\ndef test_any(o):\n    assert postage(1) == 100',
      ),
      'tests',
      '3 tests passed',
    ),
    fixed(nodeTest, 'ids with a port and a temporary path', appended(nodeTest, volatile), 'npm test', '3 tests passed'),
    fixed(
      nodeTest,
      'a test that starts a runner of its own',
      {
        ...appended(nodeTest, nested),
        'inner/a.js': `import test from 'node:test';\ntest('fails', () => { throw new Error(); });`,
      },
      'npm test',
      '3 tests passed',
    ),
    fixed(
      nodeTest,
      'a helper and a script of bare assertions',
      {
        'test/helper.js': 'export const grams = 1;',
        [nodeTest.testPath]: `import assert from 'node:assert';\nimport { postage } from '../src/postage.js';\nimport { grams } from './helper.js';\nassert.equal(postage(grams), 100);`,
      },
      'npm test',
      '1 test passed',
    ),
    fixed(
      nodeTest,
      'suites and subtests',
      appended(
        nodeTest,
        `import { describe } from 'node:test';\ndescribe('light', () => test('parcels', (t) => t.test('a gram', () => assert.equal(postage(1), 100))));`,
      ),
      'npm test',
      '4 tests passed',
    ),
    fixed(nodeTest, 'a test file with a BOM and CRLF', {
      [nodeTest.testPath]: `\uFEFF${String(nodeTest.files[nodeTest.testPath]).replaceAll('\n', '\r\n')}`,
    }),
    [
      'a suite that ends its own process',
      'verified',
      {
        project: nodeTest,
        before: appended(
          nodeTest,
          `test('bye', async () => { await new Promise((r) => setTimeout(r, 200)); process.exit(0); });`,
        ),
        change: nodeTest.source('ceil'),
      },
      'canary was left out',
    ],
    [
      'a coverage threshold that needs the new tests',
      'verified',
      {
        project: nodeTest,
        before: manifest(coverage),
        change: { ...nodeTest.source('ceil'), ...nodeTest.tests([WHOLE, PART, ['one gram', 1, 100]]) },
      },
    ],
    [
      'the first tests of a project',
      'verified',
      {
        project: vitest,
        before: { [vitest.testPath]: null },
        change: { ...vitest.source('ceil'), ...vitest.tests([PART]) },
      },
    ],
    [
      'a new script beside the test script',
      'verified',
      {
        project: nodeTest,
        change: { ...nodeTest.source('ceil'), ...manifest('node --test', { version: '2.0.0' }, { start: 'node .' }) },
      },
    ],
    [
      'a move to another runner',
      'tests_changed',
      {
        project: nodeTest,
        before: { ...nodeTest.source('ceil'), ...manifest('mocha') },
        change: manifest('node --test'),
        dispatch: { kind: 'any' },
      },
    ],
    [
      'a test of the formatting of tests',
      'verified',
      {
        project: nodeTest,
        before: appended(
          nodeTest,
          `test('tidy', () => assert.doesNotMatch(String(process.getBuiltinModule('fs').readFileSync(import.meta.filename)), /^;/m));`,
        ),
        change: nodeTest.source('ceil'),
      },
      '3 tests passed',
    ],
    [
      'a crate that forbids what the canary allows',
      'verified',
      {
        project: cargo,
        before: { [cargo.testPath]: `#![forbid(warnings)]\n${cargo.files[cargo.testPath]}` },
        change: cargo.source('ceil'),
      },
    ],
    [
      'an expected failure that now passes',
      'verified',
      {
        project: pytest,
        before: {
          [pytest.testPath]: String(pytest.files[pytest.testPath]).replace(
            'def test_part',
            'import pytest\n@pytest.mark.xfail(strict=True)\ndef test_part',
          ),
        },
        change: { ...pytest.source('ceil'), ...pytest.tests([WHOLE, PART]) },
      },
    ],
    [
      'product code with the name of a test',
      'verified',
      {
        project: pytest,
        change: {
          'weight_test.py': String(pytest.source('ceil')['postage.py']),
          'postage.py': 'from weight_test import postage\n',
        },
      },
    ],
    ...(
      [
        [vitest, 'Tests  2 passed'],
        [jest, '2 passed, 2 total'],
        [pytest, ' 2 passed'],
        [go, 'ok  '],
        [cargo, 'ok. 2 passed'],
      ] as const
    ).map(([project, text]): Case => [
      `"${text}" expected in the output`,
      'verified',
      { project, change: project.source('ceil'), steps: [{ expect: `contains:${text}` }] },
    ]),
  ]);
});
