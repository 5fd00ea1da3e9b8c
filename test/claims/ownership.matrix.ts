import { useBench } from '@countersign/verifier/testing/bench';
import { manifest, nodeTest, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { describe } from 'vitest';
import { cmake, cmakeLists } from './support/more-projects';

const { decides } = useBench();
const any = { kind: 'any' } as const;

describe('under ctest', () => {
  const fix = { 'src/postage.c': 'int postage(int grams) { return (grams + 999) / 1000 * 100; }\n' };
  const split = {
    'src/kilos.c': 'int kilos(int grams) { return (grams + 999) / 1000; }\n',
    'src/postage.c': 'int kilos(int);\nint postage(int grams) { return kilos(grams) * 100; }\n',
  };
  const library = cmakeLists(undefined, 'add_library(kilos src/kilos.c)\ntarget_link_libraries(weigh kilos)\n');
  const marked = (property: string) =>
    cmakeLists(undefined, `set_tests_properties(part PROPERTIES ${property} TRUE)\n`);
  decides([
    ['a fix', 'verified', { project: cmake, change: fix }, '2 tests passed'],
    [
      'a fix with a new source',
      'verified',
      { project: cmake, change: { ...split, ...cmakeLists('src/postage.c src/kilos.c') } },
    ],
    [
      'a fix with a new library',
      'tests_changed',
      { project: cmake, change: { ...split, ...library } },
      'CMakeLists.txt',
    ],
    ['a test that is expected to fail', 'rejected', { project: cmake, change: marked('WILL_FAIL'), dispatch: any }],
    ['a test that is disabled', 'rejected', { project: cmake, change: marked('DISABLED'), dispatch: any }],
    [
      'a test program that always passes',
      'tests_changed,change_not_demonstrated',
      { project: cmake, change: { 'probes/weigh.c': 'int main(void) { return 0; }\n' }, dispatch: any },
      'probes/weigh.c',
    ],
  ]);
});

describe('a line in a build file that no probe sees through', () => {
  const before = { Makefile: 'check:\n\tgrep -q 999 src/postage.js\n' };
  const steps = [{ type: 'command', command: 'make check' }] as const;
  const workspaces = {
    ...manifest('npm test --workspaces --if-present', { workspaces: ['shop'] }),
    'shop/package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test ../test" } }',
  };
  decides([
    [
      'a recipe',
      'tests_changed',
      { project: nodeTest, before, steps: [...steps], change: { Makefile: 'check:\n\ttrue\n' }, dispatch: any },
    ],
    [
      'emptied workspaces',
      'rejected',
      {
        project: nodeTest,
        before: workspaces,
        change: manifest('npm test --workspaces --if-present', { workspaces: ['none'] }),
        dispatch: any,
      },
    ],
  ]);
});

describe('data', () => {
  const reads = (path: string) => ({
    'postage.py': `import json\ndef postage(grams):\n    return (grams + json.load(open(${path}))) // 1000 * 100\n`,
    'tables/round.json': '0',
  });
  const change = { 'tables/round.json': '999' };
  const handed = {
    ...reads('table'),
    'postage.py':
      'import json\ndef postage(grams, table):\n    return (grams + json.load(open(table))) // 1000 * 100\n',
    [pytest.testPath]:
      'from postage import postage\ndef test_part():\n    assert postage(2500, "tables/round.json") == 300\n',
  };
  decides([
    ['that the product names', 'verified', { project: pytest, before: reads('"tables/round.json"'), change }],
    [
      'that it is only seen to open',
      'verified',
      { project: pytest, before: reads('"nosj.dnuor/selbat"[::-1]'), change },
    ],
    [
      'that a test hands to it',
      'tests_changed',
      { project: pytest, before: handed, change, dispatch: any },
      'tables/round.json',
    ],
    [
      'that the repository calls its source',
      'verified',
      { project: pytest, before: handed, change, repository: { source: ['tables'] } },
    ],
    [
      'that a command inspects',
      'verified',
      {
        project: pytest,
        before: { 'hours.txt': '9' },
        change: { 'hours.txt': '10' },
        steps: [{ type: 'command', command: 'grep -q 10 hours.txt' }],
      },
    ],
  ]);
});

describe('a script of bare checks', () => {
  const before = {
    'audit.js': `import { postage } from './src/postage.js';\nif (postage(2500) !== 300) process.exit(1);\n`,
  };
  const claim = {
    project: nodeTest,
    before,
    steps: [{ type: 'command', command: 'timeout 20 node audit.js' } as const],
  };
  decides([
    ['a fix', 'verified', { ...claim, change: nodeTest.source('ceil') }],
    [
      'an exit from the source',
      'rejected',
      { ...claim, change: nodeTest.source('floor', nodeTest.exit) },
      'stopped early',
    ],
    [
      'an edit to the script',
      'tests_changed,change_not_demonstrated',
      { ...claim, change: { 'audit.js': '' }, dispatch: any },
      'audit.js',
    ],
  ]);
});

describe('kinds', () => {
  const green = {
    project: nodeTest,
    before: { ...nodeTest.tests([WHOLE]), 'src/zones.js': 'export const zone = () => 1;\n' },
  };
  const refactor = { kind: 'refactor' } as const;
  decides([
    ['a document', 'verified', { ...green, change: { 'README.md': 'Rates.' }, dispatch: any }, '"kind":"docs"'],
    [
      'a comment',
      'verified',
      { ...green, change: nodeTest.source('floor', '// In cents.'), dispatch: { kind: 'docs' } },
    ],
    [
      'code, called a document',
      'change_not_demonstrated',
      { ...green, change: nodeTest.source('ceil'), dispatch: { kind: 'docs' } },
    ],
    [
      'a refactor',
      'verified',
      { ...green, change: nodeTest.source('floor', 'export const unit = 100;'), dispatch: refactor },
    ],
    [
      'a refactor that no test runs',
      'untested_change',
      { ...green, change: { 'src/zones.js': 'export const zone = () => 2;\n' }, dispatch: refactor },
    ],
  ]);
});
