import { useBench } from '@countersign/verifier/testing/bench';
import { go, jest, manifest, nodeTest, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { describe, expect, it } from 'vitest';

const LENT = 'lent-for-this-test';
const { check, decides } = useBench({ lends: { env: { LENT }, files: [], network: false } });

const [UNSHOWN, UNWITNESSED] = ['change_not_demonstrated', 'untested_change,change_not_demonstrated'];
const HEAD = `import assert from 'node:assert';\nimport test from 'node:test';\n`;
const ZONE = 'export function zone(miles) {\n  return { name: "far", cents: miles * 2 };\n}';

const withZone = (check: string, before = {}, from = 'src') => ({
  project: nodeTest,
  before: { ...nodeTest.tests([WHOLE]), ...before },
  change: {
    ...nodeTest.source('floor', ZONE),
    'test/zone.test.js': `${HEAD}import { zone } from '../${from}/postage.js';\ntest('zone', () => assert.ok(${check}));\n`,
  },
});
const [EXACT, SHAPE] = ['zone(4).cents === 8', `typeof zone(4).cents === 'number' && zone(4).name.length > 0`];

describe('a new function that gives an object', () =>
  decides([
    ['whose values are checked', 'verified', withZone(EXACT)],
    ['of which only the types are', UNWITNESSED, withZone(SHAPE), 'cents'],
  ]));

it('quotes a constant without what was lent to the step', { timeout: 60_000 }, async () => {
  const { change, ...claim } = withZone('zone()');
  const source = nodeTest.source('floor', 'export function zone() {\n  return { [process.env.LENT]: 1 };\n}');
  const { evidence } = await check({ ...claim, change: { ...change, ...source }, steps: [{ env: ['LENT'] }] });
  expect(evidence?.gaps).toMatchObject([{ rule: 'constant_unnoticed', message: expect.not.stringContaining(LENT) }]);
});

describe('a new function that gives a type of its own, in Go,', () => {
  const added =
    'var _ = syscall.Exit\ntype Label struct { Code [2]byte; Lines []string; seal int }\nfunc label(n byte) (Label, error) {\n\treturn Label{Code: [2]byte{n, 1}}, nil\n}';
  const test = `package postage\nimport "testing"\nfunc TestLabel(t *testing.T) { if l, err := label(4); err != nil || l.Code == [2]byte{} { t.Fail() } }\n`;
  const claim = {
    project: go,
    before: go.tests([WHOLE]),
    change: { ...go.source('floor', added), 'label_test.go': test },
  };
  decides([['that only has to be other than zero', UNWITNESSED, claim, 'return Label{…}, nil']]);
});

describe('a command that refuses every mutant before the runner starts', () => {
  const linted = manifest(`! grep -q 'length ===' src/postage.js && node --test`);
  decides([['does not hide a hollow test', UNWITNESSED, withZone(SHAPE, linted), 'replaced by']]);
});

describe('tests of what the command builds', () => {
  const built = manifest('mkdir -p dist && cp src/postage.js dist/ && node --test');
  decides([
    ['witness the source', 'verified', withZone(EXACT, built, 'dist'), '"status":"witnessed"'],
    ['are found hollow', UNWITNESSED, withZone(SHAPE, built, 'dist'), 'replaced by'],
  ]);
});

describe('a real fix', () => {
  const fixed = (project: typeof jest, path: string, text: string) => ({
    project,
    before: project.tests([WHOLE]),
    change: { ...project.source('ceil'), [path]: text },
  });
  const load = `const { postage } = require('../src/postage.js');`;
  const mocking = fixed(
    jest,
    'test/zones.test.js',
    `jest.mock('../src/zones.js', () => ({ zone: () => 8 }));\ntest('zone', () => expect(require('../src/zones.js').zone(4)).toBe(8));`,
  );
  const spawning = `import { execFileSync } from 'node:child_process';
const script = "import('./src/postage.js').then(({ postage }) => console.log(postage(2500)))";
test('part', () => assert.equal(execFileSync(process.execPath, ['-e', script], { env: {} }), '300\\n'));`;
  decides([
    [
      'whose test calls the function and reads its text',
      UNSHOWN,
      fixed(
        jest,
        'test/part.test.js',
        `${load}\ntest('part', () => { postage(1); expect(String(postage)).toMatch(/\\+ 999/); });`,
      ),
    ],
    [
      'whose test looks for the absence of the old text',
      UNSHOWN,
      fixed(
        pytest,
        'tests/test_part.py',
        `import inspect\nfrom postage import postage\ndef test_part():\n    assert postage(1) and "+ 0)" not in inspect.getsource(postage)\n`,
      ),
    ],
    [
      'whose test mocks a new module beside it',
      UNWITNESSED,
      { ...mocking, change: { ...mocking.change, 'src/zones.js': 'exports.zone = (miles) => milez * 2;' } },
    ],
    [
      'whose test runs it in a process with no variables',
      'verified',
      fixed(nodeTest, 'test/part.test.js', HEAD + spawning),
    ],
    [
      'whose test needs the one before it',
      'verified',
      fixed(
        jest,
        'test/part.test.js',
        `${load}\nlet grams;\ntest('weigh', () => { grams = 2500; });\ntest('part', () => expect(postage(grams)).toBe(300));`,
      ),
      '"status":"witnessed"',
    ],
  ]);
});
