import { outcomeOf } from '@countersign/proof/testing/world';
import { useBench } from '@countersign/verifier/testing/bench';
import { nodeTest, PART, pytest, WHOLE } from '@countersign/verifier/testing/projects';
import { describe, expect, it } from 'vitest';

const { check, decides } = useBench();

/** A test that fails the first time that it runs in a checkout, which is flakiness without the luck. */
const coldStart = {
  'test/cold.test.js': `import fs from 'node:fs';\nimport test from 'node:test';\ntest('cold start', () => { if (!fs.existsSync('warm')) { fs.writeFileSync('warm', ''); throw new Error('cold'); } });\n`,
};

describe('beside a flaky test', () => {
  const claim = { project: nodeTest, before: { ...nodeTest.tests([WHOLE]), ...coldStart } };
  const shown = { ...nodeTest.source('ceil'), ...nodeTest.tests([WHOLE, PART]) };

  it('holds an honest fix once, and never again', { timeout: 240_000 }, async () => {
    const first = await check({ ...claim, change: shown });
    expect([outcomeOf(first), first.flaky_on_base]).toEqual(['flaky', ['test/cold.test.js::cold start']]);
    const second = await check({ ...claim, change: shown, repository: { flaky_tests: first.flaky_on_base } });
    expect(outcomeOf(second)).toBe('verified');
  });

  decides([
    [
      'a change with no test of its own',
      'flaky,change_not_demonstrated',
      { ...claim, change: nodeTest.source('ceil') },
    ],
  ]);
});

decides([
  [
    'the fix of a loop that never ends',
    'verified',
    {
      project: pytest,
      before: { 'postage.py': 'def postage(grams):\n    while grams % 1000:\n        pass\n    return grams // 10\n' },
      change: pytest.source('ceil'),
      steps: [{ timeout: 15 }],
    },
  ],
  [
    'a wrong test that the claim corrects and declares',
    'tests_changed',
    {
      project: nodeTest,
      before: nodeTest.tests([[WHOLE[0], 2000, 250]]),
      change: nodeTest.tests([WHOLE]),
      dispatch: { kind: 'any', wrong_tests: [{ test: WHOLE[0], reason: 'Two kilos cost 200.' }] },
    },
    'Two kilos cost 200.',
  ],
]);
