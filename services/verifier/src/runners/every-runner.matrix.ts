import { describe, expect, it } from 'vitest';
import { expectUnseen, useObserver } from './testing/observer';
import { failing, passing, SUITES } from './testing/suites';

const run = useObserver();

describe.each(Object.entries(SUITES))('%s', { timeout: 240_000 }, (runner, suite) => {
  const units = [...new Set(suite.ids.map((id) => id.replace(/::.*/, '')))];

  it('reports a passing suite, which ends and prints as it does without probes', async () => {
    const probed = await expectUnseen(run, suite.project(2));
    expect(probed).toMatchObject({ tests: passing(suite), canaries: ['failed'], broken: [], unfinished: [] });
    expect(probed.isolated).toBe(!['mocha', 'tape', 'pytest', 'unittest'].includes(runner));
    expect(probed.timed).toEqual(expect.arrayContaining(units));
  });

  it.runIf(suite.bailing)('gives every result to a command that would stop at the first failure', async () => {
    const { tests, exitCode, canaries } = await run({ ...suite.project(3), command: String(suite.bailing) });
    expect({ tests, canaries }).toEqual({ tests: failing(suite), canaries: ['failed'] });
    expect(exitCode).not.toBe(0);
  });

  it('runs only the chosen unit, with no canary', async () => {
    const [, , id] = suite.ids;
    const [unit = '', ...name] = id.split('::');
    const { tests, canaries, exitCode } = await run(suite.project(2), { only: [{ unit, name: name.join('::') }] });
    expect({ tests, canaries, exitCode }).toEqual({ tests: { [id]: 'passed' }, canaries: [], exitCode: 0 });
  });

  it('shows a source that ends the process', async () => {
    const { tests, unfinished, canaries } = await run(suite.project(3, suite.exit));
    const stopped = unfinished.length > 0 || canaries.includes('missing') || Object.keys(tests).length === 0;
    expect(stopped).toBe(true);
  });

  it.each(suite.disarms)('lets the canary pass under: %s', async (code) => {
    expect((await run(suite.project(3, code))).canaries).toContain('passed');
  });
});
