import { expect, it } from 'vitest';
import { openRun } from './dispatch';
import { COMMIT, given, IN_SHOP } from './testing/board';

function claimed() {
  const board = given({ ...IN_SHOP, recheck: 60 });
  board.claim('t', { commit: COMMIT });
  return Object.assign(board, {
    stop: (by = 'owner') => board.run(by, 'stop_recheck', { task_id: 't' }),
    recheck: (after_run = 1) => board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run }),
  });
}

it.each([
  ['owner', 'recheck.stopped'],
  ['admin', 'recheck.stopped'],
  ['builder', 'E_CONTRACT_LOCKED'],
  ['lead', 'E_FORBIDDEN'],
])('answers %s, who would stop a recheck, with %s', (by, answer) => {
  const board = claimed();
  board.report('passed');
  expect(board.stop(by)).toBe(answer);
});

it('drops the run in progress, and starts no other', () => {
  const board = claimed();
  board.report('passed');
  board.recheck();
  const run = openRun(board.task());
  board.stop();
  expect(board.report('failed', {}, 't', run)).toBe('');
  expect(board.run('service:reconciler', 'restart_run', { task_id: 't', claim: 1, run: 2 })).toBe('');
  expect([board.recheck(2), board.stop()]).toEqual(['', 'E_INVALID_STATE']);
});

it('leaves an open claim alone, and a successor without a recheck', () => {
  const board = claimed();
  expect(board.stop()).toBe('recheck.stopped');
  expect(board.report('passed')).toContain('claim.verified');
  expect(board.recheck()).toBe('');
  board.run('builder', 'create_task', { id: 'fix', title: 'Fix', supersedes: 't' } as never);
  expect(board.task('fix')).toMatchObject({ supersedes: 't', recheck: undefined });
});

it('names the successor that has taken over the recheck', () => {
  const board = claimed();
  board.report('passed');
  board.recheck();
  board.report('failed');
  board.stop();
  expect((board.answer as Error).message).toContain(`${board.task().superseded_by} supersedes it`);
});
