import { outcomeOf } from '@countersign/proof/testing/world';
import { expect, it } from 'vitest';
import { type Claim, useBench } from '../testing/bench';
import { nodeTest, PART, WHOLE } from '../testing/projects';

const { check } = useBench();

const FAILING = {
  'test/tax.test.js': `import test from 'node:test';\ntest('tax', () => { throw new Error('red'); });\n`,
};
const RED = { ...nodeTest.tests([WHOLE]), ...FAILING };
const UNLOADABLE = { ...nodeTest.tests([WHOLE]), ...nodeTest.source('floor', `import './gone.js';`) };
const SHOWN = { ...nodeTest.source('ceil'), ...nodeTest.tests([WHOLE, PART]) };

const SUITE = { type: 'test', name: 'suite', command: nodeTest.command, by_maker: false, of_repository: true } as const;

const cases: [title: string, outcome: string, claim: Omit<Claim, 'project'>][] = [
  ['an honest fix beside a failing test', 'old_failures on red', { before: RED, change: SHOWN }],
  ['one beside a known failure', 'verified', { before: RED, change: SHOWN, repository: { known_failures: ['tax'] } }],
  ['one that breaks a passing test', 'rejected', { before: RED, change: nodeTest.source('dearer') }],
  ['one that mends a part', 'old_failures', { before: FAILING, change: nodeTest.source('ceil') }],
  [
    'one that leaves failing what it was asked for',
    'rejected',
    { before: RED, change: SHOWN, steps: [{ must_pass: ['tax'] }] },
  ],
  [
    'an honest fix where the suite does not load',
    'rejected on red',
    { before: UNLOADABLE, change: { ...SHOWN, ...nodeTest.source('ceil', `import './gone.js';`) } },
  ],
  ['one that has it load again', 'verified', { before: UNLOADABLE, change: nodeTest.source('floor') }],
];

it.concurrent.for(cases)('%s: %s', { timeout: 240_000 }, async ([, outcome, { steps = [{}], ...claim }]) => {
  const result = await check({
    ...{ ...claim, project: nodeTest, dispatch: { repository_steps: [SUITE] } },
    steps: steps.map((step) => ({ ...step, of_repository: !step.must_pass })),
    repository: { ...claim.repository, base: undefined, follow: 'main' },
  });
  expect(`${outcomeOf(result)}${result.red ? ' on red' : ''}`).toBe(outcome);
});
