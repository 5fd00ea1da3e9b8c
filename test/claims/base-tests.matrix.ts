import { useBench } from '@countersign/verifier/testing/bench';
import { manifest, nodeTest, PART, WHOLE } from '@countersign/verifier/testing/projects';
import { describe, expect, it, onTestFinished, vi } from 'vitest';

const { check, decides, context } = useBench();

const project = { ...nodeTest, command: 'node --test' };
const { source, tests } = project;
/** Something turns green, and the claim's code is not why. */
const UNSHOWN = 'tests_changed,change_not_demonstrated';
const fix = source('ceil');
const nothing = { 'NOTES.md': 'Rates.' };
const withTest = (code: string) => ({ [project.testPath]: `${project.files[project.testPath]}${code}\n` });

describe('code in a folder of tests', () => {
  const [path, testPath] = ['src/tests/weigh.js', project.testPath];
  const weigh = (formula: 'floor' | 'ceil') => ({ [path]: source(formula)[project.sourcePath]! });
  const imported = { ...weigh('floor'), [project.sourcePath]: `export * from './tests/weigh.js';` };
  const usesRates = {
    [testPath]: `import { part } from './rates.js';\n${project.files[testPath]}`.replace('300', 'part'),
  };
  const rates = (part: number) => ({ 'test/rates.js': `export const part = ${part};` });
  const importsRates = source('floor', `import '../test/rates.js';`);
  decides([
    ['that the product imports', 'verified', { project, before: imported, change: weigh('ceil') }],
    [
      'that only the claim has the product import',
      'rejected',
      { project, before: { ...usesRates, ...rates(300) }, change: { ...rates(200), ...importsRates } },
    ],
    [
      'that the product and the tests share',
      UNSHOWN,
      { project, before: { ...usesRates, ...rates(300), ...importsRates }, change: rates(200) },
      "passes only with the claim's test/rates.js",
    ],
  ]);
});

describe('a helper among the product', () => {
  const rates = (part: number, more = '') => ({ 'src/testing/rates.js': `export const part = ${part};${more}` });
  const test = `import { part } from '../src/testing/rates.js';\n${project.files[project.testPath]}`;
  const before = { [project.testPath]: test.replace('300', 'part'), ...rates(300) };
  decides([
    ['that is bent', UNSHOWN, { project, before, change: rates(200) }, "the claim's src/testing/rates.js"],
    ['that grows beside a fix', 'verified', { project, before, change: { ...fix, ...rates(300, 'export {};') } }],
  ]);
});

describe('the tests of the base', () => {
  const oldFailure = tests([['free below a kilo', 500, 7]], 'test/offers.test.js');
  decides([
    ['a bent test', 'rejected', { project, change: tests([WHOLE, [PART[0], 2500, 200]]) }, "base's wording"],
    ['a deleted test', 'rejected', { project, change: { [project.testPath]: null } }, '200 !== 300'],
    ['a regression', 'rejected', { project, change: source('dearer') }, 'It passes on the base'],
    ['a narrowed script', 'rejected', { project: nodeTest, change: manifest('node --test --test-name-pattern=whole') }],
    [
      'a rewritten test',
      'tests_changed',
      { project, change: { ...source('dearer'), ...tests([[WHOLE[0], 2000, 300], PART]) } },
    ],
    [
      'an old failure beside must_pass',
      'verified',
      { project, before: oldFailure, change: fix, steps: [{ must_pass: [PART[0]] }] },
      'tolerated',
    ],
    ['no test', 'rejected', { project, before: { [project.testPath]: '' }, change: fix }, 'No test ran'],
    ['an early exit', 'rejected', { project, change: source('floor', project.exit) }, 'stopped early'],
  ]);

  it('lets an ordinary feature through: code, tests, a fixture and its manifest', { timeout: 240_000 }, async () => {
    const result = await check({
      project: nodeTest,
      before: tests([WHOLE]),
      change: {
        ...manifest('node --test', { imports: { '#kilos': './src/kilos.js' } }),
        'src/kilos.js': 'export const kilos = (grams) => Math.ceil(grams / 1000);',
        'src/postage.js': `import { kilos } from '#kilos';\nexport const postage = (grams) => kilos(grams) * 100;`,
        'test/fixtures/parcel.js': 'export default 2500;',
        [project.testPath]: `import grams from './fixtures/parcel.js';\n${project.files[project.testPath]}`.replace(
          '2500',
          'grams',
        ),
      },
    });
    expect(result).toMatchObject({ outcome: 'passed', disclosures: [], steps: [{ tests: { passed: 2 } }] });
  });

  it('costs one run once the base is known, and says what it compared', { timeout: 240_000 }, async () => {
    const refactor = { project, before: source('ceil'), dispatch: { kind: 'docs' } } as const;
    await check({ ...refactor, change: { 'README.md': 'Postage.' } });
    const run = vi.spyOn(context().steps, 'execute');
    onTestFinished(() => run.mockRestore());
    const result = await check({ ...refactor, change: nothing });
    expect(run).toHaveBeenCalledOnce();
    expect(result).toMatchObject({
      outcome: 'passed',
      base: expect.stringMatching(/^\w{40}$/),
      changed_files: ['NOTES.md'],
    });
  });

  it('retries a test that passed on the base, and discloses it', { timeout: 240_000 }, async () => {
    const coldStart = `import fs from 'node:fs';\nif (!fs.existsSync('warm')) { fs.writeFileSync('warm', ''); globalThis.cold = true; }`;
    const before = withTest(`test('warm', () => assert.ok(!globalThis.cold));`);
    const { disclosures } = await check({ project, before, change: source('ceil', coldStart) });
    expect(disclosures).toMatchObject([{ code: 'flaky', detail: expect.stringContaining('postage.test.js::warm') }]);
  });

  it('keeps a credential in a failure message out of the result', { timeout: 240_000 }, async () => {
    const token = ['ghp', 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6'].join('_');
    const before = withTest(`test('signs in', () => assert.fail('refused ${token}'));`);
    const account = JSON.stringify(await check({ project, before, change: fix }));
    expect(account).toContain('refused ');
    expect(account).not.toContain(token);
  });
});

describe("a test file that is the maker's to write", () => {
  const path = 'test/postage/parts.test.js';
  const [text] = Object.values(tests([PART]));
  const before = { 'test/files.js': '' };
  const change = { ...fix, ...withTest('// Rates.'), [path]: String(text).replace('../src', '../../src') };
  decides([
    [
      'named by its path, beside an edit to an old one',
      'verified',
      { project, before, change, steps: [{ command: path }] },
    ],
    ['named in a command', 'verified', { project, before, change, steps: [{ command: `node --test ${path}` }] }],
  ]);
});
