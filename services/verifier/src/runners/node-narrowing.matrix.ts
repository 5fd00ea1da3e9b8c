import { describe, expect, it, vi } from 'vitest';
import { useObserver } from './testing/observer';
import { SUITES, varied } from './testing/suites';

vi.setConfig({ testTimeout: 120_000 });
const run = useObserver();

const [FIRST, SECOND] = ['checks/first.test.js', 'checks/second.test.js'];
const HEADS = {
  'node:test': `const { describe, it } = require('node:test');`,
  jest: '',
  vitest: `import { describe, it } from 'vitest';`,
  mocha: '',
  tape: `const it = require('tape'); const describe = (_title, body) => body();`,
};
const COMMANDS = [
  ['node:test', 'node --test --test-concurrency=1 checks/*.js'],
  ['jest', 'node_modules/.bin/jest -i'],
  ['vitest', 'npm test'],
  ['mocha', 'node_modules/.bin/mocha checks'],
  ['tape', 'npm test'],
] as const;

const withStatus = (tests: Record<string, string>, wanted: string) =>
  Object.keys(tests).filter((id) => tests[id] === wanted);

describe.each(COMMANDS)('%s', (runner, command) => {
  const project = (first: string, second: string) =>
    varied(SUITES[runner].project(2), command, {
      [FIRST]: `${HEADS[runner]}\n${first}`,
      [SECOND]: `${HEADS[runner]}\n${second}`,
    });
  const fails = `async () => { throw new Error('Wrong.'); }`;

  it('runs only the tests that are named, and the whole of a unit of which none is', async () => {
    const first = `it('other', ${fails});
      describe('cart', () => { it('sums (a+b) in /tmp/' + Math.random(), async () => {}); it('sums', ${fails}); });`;
    const name = `${runner === 'tape' ? '' : 'cart > '}sums (a+b) in …`;
    // Vitest has one pattern for all files.
    const second = runner === 'vitest' ? { unit: SECOND, name: 'last' } : { unit: SECOND };
    const seen = await run(project(first, `it('last', async () => {});`), {
      only: [{ unit: FIRST, name }, second],
      byName: true,
    });
    expect(withStatus(seen.tests, 'passed').sort(), seen.log).toEqual([`${FIRST}::${name}`, `${SECOND}::last`]);
    expect([withStatus(seen.tests, 'failed'), seen.exitCode]).toEqual([[], 0]);
  });

  it('stops at the first failure and ends, though the test left a timer', async () => {
    const failing = runner === 'tape' ? 't.fail()' : `throw new Error('Wrong.')`;
    const tests = `it('one', async (${runner === 'tape' ? 't' : ''}) => { setInterval(() => {}, 1000); ${failing}; });
      it('two', async () => {});`;
    const seen = await run(project(tests, tests), { only: [{ unit: FIRST }, { unit: SECOND }], bail: true });
    expect(withStatus(seen.tests, 'failed'), seen.log).toEqual([expect.stringMatching(/::one$/)]);
    expect(withStatus(seen.tests, 'passed')).toEqual([]);
    expect(seen).toMatchObject({ broken: [], unfinished: [], timedOut: false, exitCode: 1 });
  });
});

describe('a narrowed run', () => {
  it('has no threshold of coverage to meet under Jest, whose second try of a test still counts', async () => {
    const files = {
      'jest.config.json': JSON.stringify({ collectCoverage: true, coverageThreshold: { global: { functions: 100 } } }),
      [FIRST]: `require('../double.js'); jest.retryTimes(1); let tries = 0;
        it('flaky', () => expect(++tries).toBe(2)); it('next', () => {});`,
    };
    const project = varied(SUITES.jest.project(2), 'node_modules/.bin/jest -i', files);
    const seen = await run(project, { only: [{ unit: FIRST }], bail: true });
    expect(seen.tests).toEqual({ [`${FIRST}::flaky`]: 'passed', [`${FIRST}::next`]: 'passed' });
    expect([seen.exitCode, seen.stdout]).toEqual([0, '']);
  });

  it.each([
    ['node:test', 'outer > inner', `it('outer', (t) => t.test('inner', () => {}));`],
    ['tape', 'inner', `it('outer', async (t) => t.test('inner', async () => {}));`],
  ] as const)('reaches a subtest under %s', async (runner, name, test) => {
    const project = varied(SUITES[runner].project(2), 'npm test', { [FIRST]: `${HEADS[runner]}\n${test}` });
    const seen = await run(project, { only: [{ unit: FIRST, name }], byName: true });
    expect(seen.tests[`${FIRST}::${name}`]).toBe('passed');
  });

  it('chooses in the workers of Mocha', async () => {
    const project = varied(SUITES.mocha.project(3), 'node_modules/.bin/mocha --parallel --jobs 2 checks');
    const seen = await run(project, { only: [{ unit: FIRST, name: 'zero' }], byName: true });
    expect(seen.tests).toEqual({ [`${FIRST}::zero`]: 'passed' });
  });
});
