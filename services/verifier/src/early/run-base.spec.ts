import type { DispatchedStep } from '@countersign/contracts/run';
import { expect, it } from 'vitest';
import { step } from '../testing/context';
import { earlySteps } from './run-base';

const suite = step('npm test', { type: 'test' });

it.each<Partial<DispatchedStep>>([
  { network: true },
  { env: ['TOKEN'] },
  { within: 60 },
  { command: './deployed {{commit}}' },
  { expect: ['contains:{{commit}}'] },
  { checkout: false },
  { type: 'http' },
  { hidden: true },
  { soft: true },
])('never runs a step with %j early', (fields) => {
  expect(earlySteps([suite, step('./check', fields)])).toEqual([suite]);
});

it('nor one that would have such a command run before it', () => {
  expect(earlySteps([step('./build {{commit}}'), suite])).toEqual([]);
  expect(earlySteps([step('./wait', { within: 60 }), suite])).toEqual([]);
});
