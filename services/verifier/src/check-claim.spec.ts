import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkClaim } from './check-claim';
import { manifest, nodeTest, PART, WHOLE } from './testing/projects';
import { dispatchOf } from './testing/dispatch';
import { outcomeOf } from '@countersign/proof/testing/world';
import { useBench } from './testing/bench';
import { step } from './testing/context';

const { check, decides, context } = useBench();

const project = { ...nodeTest, command: 'node --test' };
const { source, tests } = project;
/** Something turns green, and the claim's code is not why. */
const UNSHOWN = 'tests_changed,change_not_demonstrated';
const fix = source('ceil');
const nothing = { 'NOTES.md': 'Rates.' };
const command = (text: string, rest = {}) => ({ type: 'command', command: text, ...rest }) as const;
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

  it('lets an ordinary feature through: code, tests, a fixture and its manifest', async () => {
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

  it('costs one run once the base is known, and says what it compared', async () => {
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

  it('retries a test that passed on the base, and discloses it', async () => {
    const coldStart = `import fs from 'node:fs';\nif (!fs.existsSync('warm')) { fs.writeFileSync('warm', ''); globalThis.cold = true; }`;
    const before = withTest(`test('warm', () => assert.ok(!globalThis.cold));`);
    const { disclosures } = await check({ project, before, change: source('ceil', coldStart) });
    expect(disclosures).toMatchObject([{ code: 'flaky', detail: expect.stringContaining('postage.test.js::warm') }]);
  });

  it('keeps a credential in a failure message out of the result', async () => {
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

describe('command steps', () => {
  const before = { 'scripts/check.sh': 'grep -q "$(cat rule.txt)" src/postage.js', 'rule.txt': '999' };
  const steps = [command('sh scripts/check.sh')];
  const build = [command('mkdir out && cp src/postage.js out'), command('grep -q 999 out/postage.js')];
  decides([
    ['a fix', 'verified', { project, before, steps, change: fix }],
    ['an edited script', UNSHOWN, { project, before, steps, change: { 'scripts/check.sh': 'true' } }],
    ['a script that the claim supplies', UNSHOWN, { project, steps, change: { 'scripts/check.sh': 'true' } }],
    [
      'an edit to a protected file',
      'rejected',
      { project, before, steps, repository: { protect: ['*.txt'] }, change: { 'rule.txt': 'grams' } },
    ],
    ['a step that uses what the one before it built', 'verified', { project, steps: build, change: fix }],
    [
      'a chain whose tests exit early',
      'rejected',
      { project, steps: [command('true && node --test | tail')], change: source('floor', project.exit) },
      'stopped early',
    ],
    [
      'a hidden step that uses what such a chain built',
      'verified',
      { project, steps: [command('mkdir out && node --test'), command('test -d out', { hidden: true })], change: fix },
    ],
    [
      "a maker's step that prepares the assigner's",
      'rejected',
      { project, change: nothing, steps: [command('touch done', { by_maker: true }), command('test -f done')] },
    ],
    [
      'a soft step that fails, and one that cannot run',
      'verified',
      {
        project,
        change: fix,
        steps: [command('false', { soft: true }), command('nonesuch', { soft: true }), ...build],
      },
    ],
    ['a missing tool', 'inconclusive', { project, change: fix, steps: [command('nonesuch')] }, 'nonesuch'],
    [
      'a missing tool after a failure',
      'rejected',
      { project, change: fix, steps: [command('false'), command('nonesuch')] },
    ],
    [
      'a debt marker',
      'rejected',
      { project, steps: build, change: source('ceil', `// ${'TO'}DO: abroad`) },
      'debt_marker_found at src/postage.js:2',
    ],
    [
      'an unknown commit',
      'rejected',
      { project, change: fix, dispatch: { commit: 'a'.repeat(40) } },
      'is not a commit',
    ],
  ]);
});

describe('what shows the change', () => {
  const green = { project, before: tests([WHOLE]) };
  const ownTest = { ...green, change: { ...fix, ...tests([WHOLE, PART]) } };
  const outside = (text: string) => ({ project, change: nothing, steps: [command(text, { checkout: false })] });
  const review = { title: 'Postage', acceptance_criteria: ['It rounds up.'], summary: 'Done.' };
  decides([
    ['nothing', 'change_not_demonstrated', { ...green, change: fix }],
    ['a step that never sees the commit', 'change_not_demonstrated', outside('true'), 'No hard step looks at'],
    ['a step that names the commit', 'verified', outside('test -n {{commit}}')],
    ['nothing, before a reviewer', 'verified', { ...green, change: fix, dispatch: { review } }],
    ["the maker's test, at an outward stage", 'self_authored_steps', { ...ownTest, dispatch: { outward: true } }],
    ["the assigner's test, at an outward stage", 'verified', { project, change: fix, dispatch: { outward: true } }],
  ]);
});

describe('a hidden step', () => {
  const files = tests([['quartz parcel', 1001, 200]], 'test/quartz.test.js');
  const hidden = { command: 'test/quartz.test.js', hidden: true, files };
  const outside = ({ steps, ...rest }: Awaited<ReturnType<typeof check>>) => JSON.stringify([rest, steps.slice(1)]);

  it('catches an answer that fits only the visible test, and shows in its own result alone', async () => {
    const change = { 'src/postage.js': 'export const postage = (grams) => (grams === 2500 ? 300 : grams / 10);' };
    const result = await check({ project, change, steps: [hidden, command('ls -R . ~ /tmp')] });
    expect(result.steps).toMatchObject([{ status: 'failed', tests: { failed: 1 } }, { status: 'passed' }]);
    expect(outside(result)).not.toContain('quartz');
  });

  it('does not say why it could not run', async () => {
    const result = await check({ project, change: fix, steps: [command('quartz', { hidden: true })] });
    expect(result).toMatchObject({ outcome: 'inconclusive', steps: [{ notes: [expect.stringContaining('quartz')] }] });
    expect(outside(result)).not.toContain('quartz');
  });

  it('names no test in a disclosure', async () => {
    const before = tests([WHOLE, PART, ['quartz parcel', 1000, 100]]);
    const result = await check({
      project,
      before,
      change: { ...fix, ...tests([WHOLE, PART]) },
      steps: [{ hidden: true }],
    });
    expect(outcomeOf(result)).toBe('tests_changed');
    expect(outside(result)).not.toContain('quartz');
  });
});

describe('a recheck', () => {
  const recheck = { project, dispatch: { recheck: true } };
  decides([
    [
      'the commit as it is, without gates',
      'verified',
      { ...recheck, change: { ...source('floor', `// ${'TO'}DO`), ...tests([WHOLE]) } },
    ],
    ['a failing test', 'rejected', { ...recheck, change: nothing }, '200 !== 300'],
    [
      'a failing test outside must_pass',
      'verified',
      { ...recheck, change: nothing, steps: [{ must_pass: [WHOLE[0]] }] },
    ],
  ]);
});

describe('a claim with no repository', () => {
  const run = (...steps: ReturnType<typeof step>[]) =>
    checkClaim(dispatchOf(steps), context(), new AbortController().signal);

  it('runs every HTTP step, and touches no disk', async () => {
    const server = createServer((request, response) => response.writeHead(request.url === '/up' ? 200 : 503).end());
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const onDisk = () => readdirSync(context().settings.data, { recursive: true });
    const before = new Set(onDisk());
    const result = await run(step(`${url}/down`, { type: 'http' }), step(`${url}/up`, { type: 'http', name: 'up' }));
    expect(result).toMatchObject({ outcome: 'failed', steps: [{ actual: 'status 503' }, { status: 'passed' }] });
    // Earlier claims may still be clearing up.
    expect(onDisk().filter((path) => !before.has(path))).toEqual([]);
  });

  it('reads the results of tests that the step brings', async () => {
    const result = await run(step('test', { type: 'test', files: project.files as Record<string, string> }));
    expect(result.steps[0]?.tests).toMatchObject({
      passed: 1,
      failures: [{ id: 'test/postage.test.js::part of a kilo' }],
    });
  });
});
