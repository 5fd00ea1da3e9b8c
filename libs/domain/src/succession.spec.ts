import { describe, expect, it } from 'vitest';
import { openRun } from './dispatch';
import type { NewTask } from './rules/create-task';
import { type Board, COMMIT, given, IN_SHOP } from './testing/board';
import { whyNotStanding } from './vouching';

const [squash, revert] = ['1', '2'].map((digit) => digit.repeat(40)) as [string, string];
const landed = { commit: squash, branch: 'main' };

function pass(board: Board, id = 't', more = {}): Board {
  board.claim(id, { commit: COMMIT });
  board.report('passed', more, id);
  return board;
}
const verified = (terms: Partial<NewTask> = {}) => pass(given({ ...IN_SHOP, ...terms }));
const goOn = (board: Board, more = {}) =>
  board.run('builder', 'create_task', { id: 'fix', title: 'Fix', supersedes: 't', ...more } as NewTask);

describe('a verified task', () => {
  it('can be superseded once before it lands, and its verdict stands', () => {
    const board = verified();
    expect(goOn(board)).toBe('task.created task.superseded');
    expect(board.task()).toMatchObject({ status: 'verified', superseded_by: 'fix' });
    expect(whyNotStanding(board.task())).toBeUndefined();
    expect(board.task('fix')).toMatchObject({ status: 'assigned', assigner: 'owner', ...IN_SHOP });
    expect(goOn(board, { id: 'again' })).toBe('E_INVALID_STATE');
    expect(board.run('service:reconciler', 'record_landing', { task_id: 't', landed })).toBe('task.landed');
  });

  it.for(['before', 'after'])('lets its dependents go on if it lands %s its successor is given up', (when) => {
    const board = verified();
    board.create({ id: 'next', depends_on: ['t'] });
    goOn(board);
    const steps = [
      () => board.run('service:reconciler', 'record_landing', { task_id: 't', landed }),
      () => board.run('owner', 'cancel_task', { task_id: 'fix' }),
    ];
    for (const step of when === 'before' ? steps : steps.toReversed()) step();
    board.create({ id: 'later', depends_on: ['t'] });
    for (const id of ['next', 'later']) expect(board.task(id)).toMatchObject({ status: 'assigned', waiting_on: [] });
  });

  it('keeps its contract against its maker', () => {
    expect(goOn(verified(), { acceptance_criteria: ['Less'] })).toBe('E_CONTRACT_LOCKED');
  });

  it('cannot be superseded while it is on the branch, and starts again from its revert', () => {
    const board = verified();
    board.run('service:reconciler', 'record_landing', { task_id: 't', landed });
    expect(goOn(board)).toBe('E_INVALID_STATE');
    const reverted = { commit: revert };
    board.run('service:reconciler', 'record_landing', { task_id: 't', after: squash, landed, reverted });
    goOn(board);
    expect(board.task('fix').repository).toEqual({ name: 'shop', base: revert });
  });

  it('cannot be superseded without a repository', () => {
    const board = given();
    board.finish('t');
    expect(goOn(board)).toBe('E_INVALID_STATE');
  });

  it('has open work wait for its successor at no strike, and leaves verified work alone', () => {
    const board = verified();
    for (const id of ['open', 'claimed', 'done']) board.create({ id, depends_on: ['t'] });
    board.claim('claimed');
    board.finish('done');
    goOn(board);
    expect(board.task('open')).toMatchObject({ status: 'assigned', waiting_on: ['fix'] });
    expect(board.task('claimed')).toMatchObject({ status: 'blocked', strikes: 0, waiting_on: ['fix'] });
    expect(board.task('claimed').blocker).toBe('t was superseded. Claim again once fix is verified.');
    expect(board.task('done')).toMatchObject({ status: 'verified', depends_on: ['t'], waiting_on: [] });
    pass(board, 'fix');
    expect(board.task('open').waiting_on).toEqual([]);
  });

  it.each([
    ['open', { children: ['fix'], waiting_on: ['fix'] }],
    ['verified', { status: 'verified', children: ['t'], waiting_on: [] }],
  ])('has its successor under a parent that is %s', (state, parent) => {
    const board = given({ id: 'epic' });
    board.create({ ...IN_SHOP, parent: 'epic' });
    pass(board);
    if (state === 'verified') board.finish('epic');
    goOn(board);
    expect(board.task('epic')).toMatchObject(parent);
    expect(pass(board, 'fix').task('fix')).toMatchObject({ status: 'verified', parent: 'epic' });
  });

  it('hands its rechecks to its successor, and drops one that is running', () => {
    const board = verified({ recheck: 60 });
    board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
    const run = openRun(board.task());
    goOn(board);
    expect(board.report('failed', {}, 't', run)).toBe('');
    expect(board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 2 })).toBe('');
    expect(board.task('fix').recheck).toBe(60);
  });

  it('is rechecked if its own commit lands after all, and a failure opens no second successor', () => {
    const board = verified({ recheck: 60 });
    goOn(board);
    board.run('service:reconciler', 'record_landing', { task_id: 't', landed });
    board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
    expect(board.report('failed')).toBe('recheck.finished task.regressed notice.opened');
    expect([...board.notices.values()][0]?.detail).toContain('fix supersedes it, and is assigned');
    expect(board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 2 })).toBe('');
  });

  it('is rechecked no longer once its successor has landed too', () => {
    const board = verified({ recheck: 60 });
    goOn(board);
    board.run('service:reconciler', 'record_landing', { task_id: 't', landed });
    pass(board, 'fix').run('service:reconciler', 'record_landing', { task_id: 'fix', landed });
    expect([board.task().recheck, board.task('fix').recheck]).toEqual([undefined, 60]);
  });
});

describe('the successor of a verified task', () => {
  it('may be called a refactor, until a claim of its own is sent back', () => {
    const board = given({ ...IN_SHOP, kind: 'any' });
    board.claim('t', { commit: COMMIT });
    board.report('failed');
    goOn(pass(board));
    board.claim('fix', { commit: COMMIT, kind: 'refactor' });
    expect(board.dispatch('fix').refactor).toBe('stated');
    board.report('failed', {}, 'fix');
    board.run('admin', 'cancel_task', { task_id: 'fix' });
    goOn(board, { id: 'more', supersedes: 'fix' });
    pass(board, 'more', { disclosures: [{ code: 'change_not_demonstrated', detail: 'No witness.' }] });
    board.claim('more', { commit: COMMIT, kind: 'refactor' });
    expect(board.dispatch('more').refactor).toBe('late');
  });

  it('sheds no disclosure of the same files', () => {
    const disclosures = [{ code: 'flaky', detail: 'It passed and failed.' }];
    const board = pass(given({ ...IN_SHOP, accept_disclosures: ['flaky'] }), 't', { tree: squash, disclosures });
    goOn(board);
    expect(pass(board, 'fix', { tree: squash }).task('fix').disclosures).toMatchObject([{ code: 'flaky' }]);
  });
});
