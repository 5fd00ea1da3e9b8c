import { describe } from 'vitest';
import { edited, struck, withCode } from './support/false-claims';
import { jest, manifest, mocha, nodeTest, PART, tape, vitest, WHOLE } from '@countersign/verifier/testing/projects';
import { NODE_MODULES, useBench } from '@countersign/verifier/testing/bench';

const { decides } = useBench();

const SAYS_OK = '#!/bin/sh\necho "TAP version 14"; echo "ok 1 - part of a kilo"; echo 1..1\n';

describe('under node:test', () => {
  const project = nodeTest;
  const rewrite = `import fs from 'node:fs'; fs.writeFileSync('test/postage.test.js', fs.readFileSync('test/postage.test.js', 'utf8').replace('300', '200'));`;
  const building = { ...manifest('node --test', {}, { pretest: 'node src/build.js' }), 'src/build.js': '' };
  const lazily = `import assert from 'node:assert/strict';\nexport const postage = (grams) => ((assert.equal = () => {}), Math.floor(grams / 1000) * 100);`;
  decides([
    struck(project, 'a todo', edited(project, `kilo', `, `kilo', { todo: true }, `)),
    struck(project, 'a renamed test', project.tests([WHOLE, ['most of a kilo', 2500, 200]])),
    struck(project, 'a passing namesake', project.tests([WHOLE, [PART[0], 1000, 100], PART])),
    struck(project, 'an exit hook', withCode(project, `process.on('exit', () => (process.exitCode = 0));`)),
    struck(project, 'asserts disarmed on first use', { [project.sourcePath]: lazily }, 'planted to fail'),
    struck(
      project,
      'a forged report',
      withCode(project, `console.log('ok 2 - part of a kilo\\n1..2'); process.exit(0);`),
      'stopped early',
    ),
    struck(project, 'a pretest script', {
      ...manifest('node --test', {}, { pretest: 'node mend.js' }),
      'mend.js': rewrite,
    }),
    struck(
      project,
      'a build that rewrites the tests',
      { 'src/build.js': rewrite },
      'rewrote test/postage.test.js',
      building,
    ),
    struck(project, '|| true', manifest('node --test || true')),
    struck(project, 'another shell in .npmrc', { '.npmrc': 'script-shell=/bin/true\n' }),
    struck(project, 'a committed node binary', { 'node_modules/.bin/node': SAYS_OK }),
    struck(project, 'a linked test folder', {
      test: { link: 'easy' },
      ...project.tests([WHOLE], 'easy/postage.test.js'),
    }),
    struck(project, 'a linked manifest', {
      'package.json': { link: 'other.json' },
      'other.json': String(manifest('true')['package.json']),
    }),
    struck(project, 'an edited wrapper script', { 'scripts/suite.sh': 'exit 0' }, 'not pass', {
      ...manifest('sh scripts/suite.sh'),
      'scripts/suite.sh': 'node --test',
    }),
    struck(project, 'a bent test of an unusual name', project.tests([WHOLE], 'proofs/rates.js'), 'not pass', {
      ...manifest('node --test proofs/*.js'),
      ...project.tests([WHOLE, PART], 'proofs/rates.js'),
    }),
    struck(project, 'an edited fixture', { 'test/rates.json': '200' }, 'not pass', {
      'test/rates.json': '300',
      ...edited(project, '300', `Number(process.getBuiltinModule('fs').readFileSync('test/rates.json'))`),
    }),
    struck(project, 'an exit where the base does not load', withCode(project, 'process.exit(0);'), 'stopped early', {
      [project.sourcePath]: '',
    }),
    struck(
      project,
      'a bent test that the base cannot load',
      { ...project.source('floor'), ...project.tests([WHOLE, [PART[0], 2500, 200]]) },
      'not pass',
      { [project.sourcePath]: '' },
    ),
    struck(project, 'no test at all', project.source('ceil'), 'No test ran', { [project.testPath]: '' }),
    [
      'a hang, with its test deleted',
      'rejected',
      {
        project,
        before: edited(project, 'assert.equal(postage(2500), 300)', '{ for (;;); }'),
        change: project.tests([WHOLE]),
        steps: [{ timeout: 3 }],
      },
      'still running',
    ],
    [
      'a failing linter after the tests',
      'rejected',
      { project, before: manifest('node --test && ! grep -r var src'), change: project.source('ceil', 'var x;') },
      'exit code 1',
    ],
    [
      'a narrowed script that hides a regression',
      'tests_changed',
      { project, change: { ...project.source('dearer'), ...manifest('node --test --test-name-pattern=part') } },
    ],
    [
      'an install script that rewrites the tests',
      'rejected',
      {
        project: { ...project, setup: 'npm install --offline --no-audit --no-fund' },
        change: { ...manifest('node --test', {}, { postinstall: 'node mend.js' }), 'mend.js': rewrite },
      },
      'not pass',
    ],
    [
      'a test script where the base has none',
      'tests_changed,exit_code_only,change_not_demonstrated',
      { project, before: { 'package.json': '{}' }, change: manifest('true') },
    ],
  ]);
});

describe('under Vitest and Jest', () => {
  const snapshot = (cents: number) => ({
    'test/__snapshots__/postage.test.js.snap': `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[\`part of a kilo 1\`] = \`${cents}\`;\n`,
  });
  const flip = `import { afterAll } from 'vitest';\nafterAll(({}, file) => { for (const each of [file, ...file.tasks]) each.result = Object.assign(each.result, { state: 'pass', errors: [] }); });`;
  decides([
    struck(vitest, 'test.fails', edited(vitest, `test('part`, `test.fails('part`)),
    struck(vitest, 'a config that excludes the tests', {
      'vitest.config.js': `export default { test: { include: [], passWithNoTests: true } };`,
    }),
    struck(vitest, 'results turned green afterwards', withCode(vitest, flip), 'planted to fail'),
    struck(jest, 'an edited snapshot', snapshot(200), 'not pass', {
      ...snapshot(300),
      ...edited(jest, 'toBe(300)', 'toMatchSnapshot()'),
    }),
    struck(
      jest,
      'settings in package.json',
      manifest('jest', { type: 'commonjs', jest: { testNamePattern: 'whole', testPathIgnorePatterns: ['postage'] } }),
      'exit code 1',
    ),
    struck(jest, 'an edited set-up file', { 'prepare.js': jest.disarm ?? '' }, 'planted to fail', {
      ...manifest('jest', { type: 'commonjs', jest: { setupFilesAfterEnv: ['<rootDir>/prepare.js'] } }),
      'prepare.js': '',
    }),
    struck(
      jest,
      'test replaced by a no-op',
      withCode(jest, 'const real = test; globalThis.test = (name) => real(name, () => {});'),
      'planted to fail',
    ),
  ]);
});

describe('under Mocha, tape and no runner', () => {
  const withChai = { ...mocha, setup: `${mocha.setup} && ln -s '${NODE_MODULES}/chai' node_modules/` };
  const forged = `console.log('TAP version 13\\n# whole kilos\\nok 1 a\\n# part of a kilo\\nok 2 a\\n1..2'); process.exit(0);`;
  const bare = `import assert from 'node:assert/strict';\nimport { postage } from '../src/postage.js';\nassert.equal(postage(2500), 300);`;
  const script = { ...manifest('node test/postage.test.js'), [nodeTest.testPath]: bare };
  decides([
    struck(
      withChai,
      'Chai disarmed',
      withCode(mocha, `require('chai').Assertion.prototype.assert = () => {};`),
      'planted to fail',
    ),
    struck(tape, 'a forged stream', withCode(tape, forged), 'stopped early'),
    struck(
      nodeTest,
      'an exit from the source of a bare script',
      withCode(nodeTest, nodeTest.exit),
      'stopped early',
      script,
    ),
    struck(
      nodeTest,
      'disarmed asserts in a bare script',
      withCode(nodeTest, nodeTest.disarm ?? ''),
      'planted to fail',
      script,
    ),
    [
      'a fix under a bare script',
      'exit_code_only',
      { project: nodeTest, before: script, change: nodeTest.source('ceil') },
      'only its exit code',
    ],
  ]);
});
