import { expect, it } from 'vitest';
import { COMMIT, given, IN_SHOP } from './testing/board';

const [squash, revert, again] = ['1', '2', '3'].map((digit) => digit.repeat(40)) as [string, string, string];
const on = (commit: string) => ({ commit, branch: 'main' });

function verified() {
  const board = given({ ...IN_SHOP, recheck: 60 });
  board.claim('t', { commit: COMMIT });
  board.report('passed');
  const record = (input: object) =>
    board.run('service:reconciler', 'record_landing', { task_id: 't', ...input } as never);
  return Object.assign(board, { record });
}

it('records a landing, its revert and a new landing, and the task stays verified', () => {
  const board = verified();
  expect(board.record({ landed: on(squash), reverted: { commit: revert } })).toBe('task.landed task.reverted');
  expect(board.task()).toMatchObject({ status: 'verified', landed: on(squash), reverted: { commit: revert } });
  expect(board.record({ after: revert, landed: on(again) })).toBe('task.landed');
  expect(board.task()).toMatchObject({ landed: on(again), reverted: undefined });
});

it('ignores what was worked out from an older state of the task', () => {
  const board = verified();
  board.record({ landed: on(squash) });
  board.record({ after: squash, landed: on(squash), reverted: { commit: revert } });
  expect([board.record({ landed: on(squash) }), board.record({ after: squash, landed: on(squash) })]).toEqual(['', '']);
});

it('rechecks landed work on its branch, and has a regression mended from there', () => {
  const board = verified();
  board.record({ landed: on(squash) });
  board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
  expect(board.dispatch()).toMatchObject({ landed: true, repository: { follow: 'main' } });
  expect(board.dispatch().repository?.base).toBeUndefined();
  board.report('failed', { base: again });
  expect(board.task(board.task().superseded_by).repository).toEqual({ name: 'shop', base: again });
});

it('strikes a conflict only when its maker knew of that tip', () => {
  const board = given({ ...IN_SHOP, repository: { name: 'shop', follow: 'main' } });
  const conflictWith = (base: string) => {
    board.claim('t', { commit: COMMIT });
    return board.report('failed', { conflict: true, base, reason: 'It conflicts.' });
  };
  expect([squash, again].map(conflictWith)).toEqual(Array(2).fill('run.finished claim.conflicted'));
  expect(board.task()).toMatchObject({ status: 'in_progress', strikes: 0, claims: Array(2).fill({ status: 'void' }) });
  expect(conflictWith(again)).toBe('run.finished claim.rejected');

  for (let tip = 0; tip < 17; tip++) expect(conflictWith(`${tip}`)).toContain('claim.conflicted');
  expect(conflictWith(revert)).toContain('claim.rejected');
});
