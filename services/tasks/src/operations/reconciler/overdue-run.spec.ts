import type { Task } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { overdueRun } from './overdue-run';

const time = new Date(0).toISOString();
const claimed = (claim: object, more = {}) =>
  ({ claims: [{ number: 1, run: 1, status: 'open', run_started_at: time, ...claim }], ...more }) as unknown as Task;
const rechecking = (...types: string[]) =>
  claimed(
    { status: 'verified' },
    { last_recheck: { run: 2, time, running: true }, history: types.map((type) => ({ type: `recheck.${type}` })) },
  );

it.each([
  ['a first run', claimed({}), 1500],
  ['a run after two that came to nothing', claimed({ retries: 2 }), 6000],
  ['a run after very many', claimed({ retries: 2000 }), 120_000],
  ['an inconclusive run', claimed({ inconclusive: { retry_at: new Date(9000).toISOString() } }), 9000],
  ['a first recheck', rechecking('started'), 1500],
  ['a recheck after a lost one', rechecking('started', 'started', 'finished', 'started', 'started'), 3000],
])('gives %s its time', (_, task, ms) => {
  expect(overdueRun(task, ms - 1)).toBeUndefined();
  expect(overdueRun(task, ms)).toBeDefined();
});

it('leaves alone a claim that waits for its reviewer', () => {
  expect(overdueRun(claimed({ result: {} }), Infinity)).toBeUndefined();
});

it('leaves a claim to wait for a red branch only while it has its pool', () => {
  const task = claimed({ deferred: { branch: 'main', position: 2 } }, { repository: { name: 'shop' } });
  const branches = new Map([['shop main', { red: {} as never, position: 1 }]]);
  expect(overdueRun(task, 0, branches)).toBeUndefined();
  expect(overdueRun(task, 0, branches, false)).toMatchObject({ claim: 1, run: 1, inconclusive: true });
});
