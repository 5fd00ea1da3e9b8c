import type { Problem } from '@countersign/contracts/problem';
import { describe, expect, it } from 'vitest';
import { openRun } from './dispatch';
import { Board, given, STEP } from './testing/board';

describe('rule 10: nothing is built on an unverified claim', () => {
  it('holds work back until its dependency is verified, not merely claimed', () => {
    const board = given();
    board.create({ id: 'later', depends_on: ['t'] });
    board.claim();
    expect([board.run('builder', 'start_task', { task_id: 'later' }), board.claim('later')]).toEqual(
      Array(2).fill('E_DEPENDENCY_UNVERIFIED'),
    );
    expect(board.verify()).toBe('claim.verified dependency.met task.ready');
    expect(board.claim('later')).toBe('claim.submitted');
  });

  it('lets a parent start, and be claimed only after its children', () => {
    const board = given();
    board.create({ id: 'child', parent: 't' });
    expect([board.run('builder', 'start_task', { task_id: 't' }), board.claim()]).toEqual([
      'task.started',
      'E_DEPENDENCY_UNVERIFIED',
    ]);
    board.finish('child');
    expect(board.claim()).toBe('claim.submitted');
    expect(board.create({ id: 'late', parent: 't' })).toBe('E_VALIDATION');
  });

  it('escalates a dead end, and follows a successor out of it', () => {
    const board = given({ on_rejection: 'close' });
    board.create({ id: 'later', depends_on: ['t'] });
    expect(board.strike().task('later').escalation?.reason).toBe('dead_end');
    expect(board.run('owner', 'resolve_escalation', { task_id: 'later', action: 'resume', guidance: 'Go' })).toBe(
      'E_VALIDATION',
    );
    board.create({ id: 'next', supersedes: 't' }, 'builder');
    expect(board.task('later')).toMatchObject({ status: 'assigned', waiting_on: ['next'], open_notices: [] });
    board.create({ id: 'newer', depends_on: ['t'] });
    board.finish('next');
    expect([board.task('later').waiting_on, board.task('newer').waiting_on]).toEqual([[], []]);
  });

  it('lets the assigner, and no maker, drop a dependency', () => {
    const board = given();
    board.create({ id: 'later', depends_on: ['t'] });
    board.run('owner', 'cancel_task', { task_id: 't' });
    const drop = (by: string) =>
      board.run(by, 'drop_dependency', { task_id: 'later', dependency: 't', reason: 'Not needed' });
    expect([drop('builder'), drop('owner')]).toEqual([
      'E_CONTRACT_LOCKED',
      'dependency.dropped task.resumed notice.closed task.ready',
    ]);
  });

  it('keeps a parent’s successor waiting on the children', () => {
    const board = given();
    board.create({ id: 'child', parent: 't' });
    board.run('owner', 'cancel_task', { task_id: 't' });
    board.create({ id: 'next', supersedes: 't' });
    expect(board.claim('next')).toBe('E_DEPENDENCY_UNVERIFIED');
    board.finish('child');
    expect(board.claim('next')).toBe('claim.submitted');
  });

  it('makes no maker of a task’s verifier for taking up a child that was dropped', () => {
    const board = given();
    board.create({ id: 'child', parent: 't', assignee: undefined });
    board.run('owner', 'drop_dependency', { task_id: 't', dependency: 'child', reason: 'It can wait' });
    board.claim();
    board.verify('t', 'teammate');
    expect(board.claim('child', {}, 'teammate')).toBe('claim.submitted');
    expect(board.task()).toMatchObject({ status: 'verified', makers: ['builder'] });
  });

  it('makes a maker of whoever took up a child while its parent was cancelled', () => {
    const board = given();
    board.create({ id: 'child', parent: 't' });
    for (const task_id of ['child', 't']) board.run('owner', 'cancel_task', { task_id });
    board.create({ id: 'again', supersedes: 'child', assignee: 'teammate' });
    board.finish('again', 'teammate');
    board.create({ id: 'next', supersedes: 't' });
    board.claim('next');
    expect(board.verify('next', 'teammate')).toBe('E_SELF_VERIFY');
  });

  it('refuses a cycle through a parent, or through a successor', () => {
    const board = given();
    board.create({ id: 'later', depends_on: ['t'] });
    expect(board.create({ id: 'child', parent: 't', depends_on: ['later'] })).toBe('E_DEPENDENCY_CYCLE');
    board.run('owner', 'cancel_task', { task_id: 't' });
    expect(board.create({ id: 'next', supersedes: 't', depends_on: ['later'] })).toBe('E_DEPENDENCY_CYCLE');
    expect([...board.tasks.keys()]).toEqual(['t', 'later']);
  });

  it('escalates a successor that inherits a cancelled child, and keeps a successor under its parent', () => {
    const board = given();
    board.create({ id: 'child', parent: 't' });
    board.create({ id: 'other' });
    for (const task_id of ['child', 't']) board.run('owner', 'cancel_task', { task_id });
    board.create({ id: 'next', supersedes: 't' });
    expect(board.task('next').escalation?.reason).toBe('dead_end');
    expect(board.create({ id: 'moved', supersedes: 'child', parent: 'other' })).toBe('E_VALIDATION');
    board.create({ id: 'again', supersedes: 'child' });
    expect(board.task('next')).toMatchObject({ status: 'assigned', waiting_on: ['again'] });
  });

  it('voids a claim on top of work that regresses, however large its contract has grown', () => {
    const large = (name: string) => ({ ...STEP, name, files: { data: 'x'.repeat(36_000) } });
    const board = given({ verification_steps: [large('one')], recheck: 60 });
    board.run('owner', 'add_steps', { task_id: 't', verification_steps: [large('two')] });
    board.create({ id: 'later', depends_on: ['t'] });
    board.claim();
    board.report('passed');
    board.claim('later');
    board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
    board.report('failed');
    expect(board.task('later')).toMatchObject({ status: 'blocked', strikes: 0, claims: [{ status: 'void' }] });
    expect(board.task(board.task().superseded_by).verification_steps).toEqual(board.task().verification_steps);
    expect(Math.max(...board.log.map((event) => JSON.stringify(event).length))).toBeLessThan(40_000);
  });

  it('tries an inconclusive recheck again, and tells someone once a day when it stays so', () => {
    const board = given({ verification_steps: [STEP], recheck: 60 });
    board.claim();
    board.report('passed');
    const recheck = () => {
      board.run('service:reconciler', 'start_recheck', {
        task_id: 't',
        after_run: board.task().last_recheck?.run ?? 1,
      });
      for (let tries = 1; ; tries++) {
        const events = board.report('inconclusive', { reason: 'kubectl is missing.' });
        if (events) return [tries, events];
        board.run('service:reconciler', 'restart_run', { task_id: 't', ...openRun(board.task()) });
      }
    };
    expect(recheck()).toEqual([7, 'recheck.finished notice.opened']);
    expect(recheck()).toEqual([7, 'recheck.finished']);
    expect([...board.notices.values()]).toMatchObject([{ detail: expect.stringContaining('kubectl is missing.') }]);
    expect(board.task()).toMatchObject({ status: 'verified', strikes: 0 });
  });

  it('opens a successor for a regression, and holds back what depends on it', () => {
    const board = given({ verification_steps: [STEP], recheck: 60 });
    board.create({ id: 'later', depends_on: ['t'] });
    board.claim();
    board.report('passed');
    board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
    board.report('failed');
    const { status, superseded_by } = board.task();
    expect(status).toBe('verified');
    expect(board.task(superseded_by)).toMatchObject({ status: 'assigned', verification_steps: [{ author: 'owner' }] });
    expect(board.task('later')).toMatchObject({
      waiting_on: [superseded_by],
      open_notices: [expect.stringMatching(/^regression/)],
    });
  });
});

describe('a plan', () => {
  const entry = (key: string, more = {}) => ({ key, digest: key, title: key, acceptance_criteria: ['Works'], ...more });
  const apply = (board: Board, ...tasks: ReturnType<typeof entry>[]) =>
    board.run('owner', 'apply_plan', { name: 'p', tasks });

  it('refers to its tasks in any order, and can be applied again and extended', () => {
    const board = new Board();
    const tasks = [
      entry('ui', { depends_on: ['api'], parent: 'all' }),
      entry('api', { parent: 'all' }),
      entry('all', { depends_on: ['api'] }),
    ];
    apply(board, ...tasks);
    expect(board.task('p-all').waiting_on.toSorted()).toEqual(['p-api', 'p-ui']);
    expect(apply(board, ...tasks)).toBe('');
    expect(apply(board, ...tasks, entry('docs'))).toBe('task.created task.ready');
    expect(apply(board, entry('ui', { digest: 'edited' }))).toBe('E_VALIDATION');
  });

  it('is created whole or not at all, and points at its mistake', () => {
    const board = new Board();
    apply(board, entry('a'), entry('b', { depends_on: ['missing'] }));
    expect((board.answer as Problem).details.errors).toEqual([
      { pointer: '/tasks/1/depends_on', detail: 'there is no task missing' },
    ]);
    expect(apply(board, entry('a', { depends_on: ['b'] }), entry('b', { depends_on: ['a'] }))).toBe(
      'E_DEPENDENCY_CYCLE',
    );
    expect(apply(board, entry('a', { parent: 'a' }))).toBe('E_DEPENDENCY_CYCLE');
    expect(board.tasks.size).toBe(0);
  });

  it('can be one chain of the greatest length', () => {
    const board = new Board();
    apply(
      board,
      ...Array.from({ length: 2000 }, (_, index) =>
        entry(`k${index}`, index < 1999 && { depends_on: [`k${index + 1}`] }),
      ),
    );
    expect(board.tasks.size).toBe(2000);
  });
});
