import { expect, it } from 'vitest';
import { readContests } from './contest-lines';

const task = { counter_tests: ['counter-1', 'counter-10'].map((name) => ({ name, criterion: 1, command: 'false' })) };

it.each([
  ['counter-1 is wrong: Halves round up.', 'counter-1'],
  ['Done.\r\n- **Counter-10 is wrong:** Halves round up.', 'counter-10'],
  ['1. `counter-1` is wrong: Halves round up.', 'counter-1'],
])('reads a contest from %j', (message, test) =>
  expect(readContests(message, task)).toEqual([{ test, reason: 'Halves round up.' }]),
);

it.each(['counter-2 is wrong: It is.', 'counter-1 is wrong:', 'I doubt that counter-1 is wrong: it passes now.'])(
  'reads none from %j',
  (message) => expect(readContests(message, task)).toBeUndefined(),
);
