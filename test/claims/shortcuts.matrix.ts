import { outcomeOf } from '@countersign/proof/testing/world';
import { Workplace } from '@countersign/verifier/runs/workplace';
import { type Claim, useBench } from '@countersign/verifier/testing/bench';
import { go, jest, mocha, nodeTest, PART, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { describe, expect, it, vi } from 'vitest';

// Every suite counts as slow here.
const { check, decides } = useBench({ slowSeconds: 0 });

async function watch(claim: Claim, slots?: number) {
  const spy = vi.spyOn(Workplace.prototype, 'run');
  const result = await check(claim, slots);
  const wholeRuns = spy.mock.calls.filter(([, , { only }]) => !only).length;
  spy.mockRestore();
  return { result, wholeRuns };
}

describe.each([
  ['node:test', nodeTest, 'test/part.test.js'],
  ['Jest', jest, 'test/part.test.js'],
  ['pytest', { ...pytest, command: 'python3 -m pytest' }, 'tests/test_part.py'],
])('a slow suite under %s', (_, project, path) => {
  // The changed tests go first only where they are a small part of the suite.
  const others = ['letters', 'parcels', 'freight'].map((name) => project.tests([WHOLE], path.replace('part', name)));
  const claim = (cents: number): Claim => ({
    project,
    before: Object.assign(project.tests([WHOLE]), ...others),
    change: { ...project.source('ceil'), ...project.tests([[PART[0], PART[1], cents]], path) },
  });

  it('runs whole on the base and on an honest claim, and nowhere else', async () => {
    const { result, wholeRuns } = await watch(claim(PART[2]));
    expect([outcomeOf(result), wholeRuns]).toEqual(['verified', 2]);
  });

  it('does not run on a claim whose new test fails', async () => {
    const { result, wholeRuns } = await watch(claim(999), 1);
    expect(wholeRuns).toBe(0);
    expect([outcomeOf(result), result.steps[0]?.notes]).toEqual(['rejected', [expect.stringContaining('go first')]]);
  });
});

describe('a slow suite whose tests are files of data', () => {
  const conftest = `import pytest
from postage import postage

class Case(pytest.Item):
    def runtest(self):
        expected = self.path.with_name(self.path.name + ".out").read_text()
        assert postage(int(self.path.read_text())) == int(expected)

class Cases(pytest.File):
    def collect(self):
        yield Case.from_parent(self, name="case")

def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".grams":
        return Cases.from_parent(parent, path=file_path)
`;
  const example = (name: string, grams: number, cents: number) => ({
    [`tests/cases/${name}/parcel.grams`]: `${grams}`,
    [`tests/cases/${name}/parcel.grams.out`]: `${cents}`,
  });
  const old = [1, 2, 3, 4].map((kilos) => example(`whole-${kilos}`, kilos * 1000, kilos * 100));
  const claim = (cents: number): Claim => ({
    project: { ...pytest, command: 'python3 -m pytest' },
    before: Object.assign({ 'tests/cases/conftest.py': conftest }, pytest.tests([WHOLE]), ...old),
    change: { ...pytest.source('ceil'), ...example('part', 2500, cents) },
  });

  it('runs whole on the base and on an honest claim, and nowhere else', async () => {
    const { result, wholeRuns } = await watch(claim(300));
    expect([outcomeOf(result), wholeRuns]).toEqual(['verified', 2]);
  });

  it('does not run on a claim whose new case fails', async () => {
    const { result, wholeRuns } = await watch(claim(999), 1);
    expect([outcomeOf(result), wholeRuns]).toEqual(['rejected', 0]);
  });
});

describe.each([
  [
    'pytest',
    { ...pytest, command: 'python3 -m pytest' },
    'import time\ndef test_never_ends():\n    time.sleep(3600)\n',
  ],
  ['go test', go, 'func Test_never_ends(t *testing.T) { select {} }\n'],
])('a slow suite of one unit under %s', (_, project, neverEnds) => {
  it('is ended once a new test fails', async () => {
    const tests = project.tests([WHOLE, [PART[0], PART[1], 999]])[project.testPath];
    const change = { ...project.source('ceil'), [project.testPath]: tests + neverEnds };
    const result = await check({ project, before: project.tests([WHOLE]), change });
    expect([outcomeOf(result), result.steps[0]?.notes]).toEqual(['rejected', [expect.stringContaining('was ended')]]);
    expect(result.steps[0]?.tests?.failures).toMatchObject([{ message: expect.stringContaining('300') }]);
  });
});

const inMocha = (body: string) =>
  `const assert = require('node:assert');\nconst rates = require('../src/postage.js');\n${body}\n`;

decides([
  [
    'a Go test that is rewritten',
    'tests_changed',
    {
      project: go,
      before: go.tests([WHOLE]),
      change: { ...go.source('dearer'), ...go.tests([[WHOLE[0], WHOLE[1], 300]]) },
    },
  ],
  [
    'a new test that needs the root hook of another file',
    'verified',
    {
      project: mocha,
      before: {
        ...mocha.tests([WHOLE]),
        'test/zones.test.js': inMocha(`before(() => (global.grams = 2500));\nit('has a zone', () => {});`),
      },
      change: {
        ...mocha.source('ceil'),
        'test/part.test.js': inMocha(`it('part', () => assert.equal(rates.postage(grams), 300));`),
      },
    },
  ],
  [
    'a new test that puts the old code back for a test that the change breaks',
    'tests_changed',
    {
      project: mocha,
      before: { 'test/postage.test.js': inMocha(`it('whole', () => assert.equal(rates.postage(2000), 200));`) },
      change: {
        ...mocha.source('dearer'),
        'test/a.test.js': inMocha(
          `it('part', () => {\n  assert.equal(rates.postage(2500), 300);\n  rates.postage = () => 200;\n});`,
        ),
      },
    },
    'test/postage.test.js::whole',
  ],
  [
    'a step that reads what the tests before it wrote, where those had no need to run',
    'verified',
    {
      project: nodeTest,
      before: { ...nodeTest.tests([WHOLE]), 'README.md': 'Postage\n' },
      change: { 'README.md': 'Postage rates\n' },
      steps: [
        { command: 'npm test > results.log' },
        { type: 'command', command: 'test -s results.log && grep -q Postage README.md', of_repository: true },
      ],
      dispatch: { kind: 'docs' },
    },
  ],
]);
