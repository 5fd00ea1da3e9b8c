import { describe, expect, it } from 'vitest';
import { Board, COMMIT, given, IN_SHOP, STEP } from './testing/board';

const WITH_STEP = { verification_steps: [STEP] };
const refusal = (board: Board) => (board.answer as Error).message;
const restart = (board: Board, run = 1) =>
  board.run('service:reconciler', 'restart_run', { task_id: 't', claim: 1, run });

/** A board that decides in the project `bank`, which may use these pools. */
function bankWith(...pools: string[]) {
  const board = new Board();
  board.run('admin', 'create_project', { name: 'bank' });
  board.savePool('payments');
  for (const pool of pools) board.savePool(pool, ['bank']);
  board.project = 'bank';
  return Object.assign(board, { add: (terms = {}) => board.create({ assignee: undefined, ...terms }, 'admin') });
}

it('saves a pool in place of what it was, and only for projects that exist', () => {
  const board = bankWith();
  board.savePool('default', ['bank', 'bank']);
  expect(board.installation.pools.get('default')).toEqual({ name: 'default', projects: ['bank'] });
  expect(board.savePool('default', ['default', 'bnak'])).toBe('E_VALIDATION');
  expect(refusal(board)).toBe('/projects/1: there is no project bnak');
});

it('adopts a pool for `default` while there is no other project', () => {
  const board = new Board();
  board.run('admin', 'adopt_pools', { names: ['gpu'] });
  expect(board.log.at(-1)?.data).toEqual({ name: 'gpu', projects: ['default'] });
});

it('adopts a pool for none of several projects, and only if nobody has said whose it is', () => {
  const board = bankWith('vault');
  board.savePool('retired', []);
  expect(board.run('admin', 'adopt_pools', { names: ['vault', 'retired', 'gpu', 'gpu'] })).toBe('pool.saved');
  expect(board.log.at(-1)?.data).toEqual({ name: 'gpu', projects: [] });
});

it.each([
  [[], {}, 'default'],
  [[], { pool: 'default' }, 'default'],
  [[], WITH_STEP, 'E_VALIDATION'],
  [['vault'], {}, 'vault'],
  [['vault'], WITH_STEP, 'vault'],
  [['vault'], { ...WITH_STEP, pool: 'default' }, 'E_VALIDATION'],
  [['vault'], { pool: 'payments' }, 'E_VALIDATION'],
  [['vault', 'gpu'], WITH_STEP, 'E_VALIDATION'],
  [['vault', 'gpu'], { ...WITH_STEP, pool: 'gpu' }, 'gpu'],
  [['vault', 'default'], WITH_STEP, 'default'],
])('in a project with the pools %j, a task with %j gets %s', (pools, terms, expected) => {
  const board = bankWith(...pools);
  const answer = board.add(terms);
  expect(board.task()?.pool ?? answer).toBe(expected);
});

it('refuses a typo and another project’s pool in the same words, which name its own', () => {
  const board = bankWith('vault', 'gpu');
  const words = ['paymnets', 'payments'].map((pool) => board.add({ pool }) && refusal(board).replace(pool, 'POOL'));
  expect(words[0]).toContain('/pool: The project may not use a pool POOL. It may use gpu, vault,');
  expect(words[1]).toBe(words[0]);
});

it('holds a plan’s entries to it', () => {
  const board = bankWith('vault');
  const entry = { key: 'a', digest: 'd', title: 'Fix', acceptance_criteria: ['Works'], pool: 'payments' };
  expect(board.run('admin', 'apply_plan', { name: 'plan', tasks: [entry] })).toBe('E_VALIDATION');
  expect(refusal(board)).toMatch(/^\/tasks\/0\/pool: /);
});

it('gives no step to a task that was made without a pool', () => {
  const board = bankWith();
  board.add();
  expect(board.run('admin', 'add_steps', { task_id: 't', ...WITH_STEP })).toBe('E_FORBIDDEN');
  expect(board.task().verification_steps).toEqual([]);
});

describe('a task whose project has lost its pool', () => {
  const lose = (board: Board) => board.savePool('default', []);

  it('takes no claim, at no strike, until the pool is back', () => {
    const board = given(WITH_STEP);
    lose(board);
    expect(board.claim()).toBe('E_FORBIDDEN');
    board.savePool('default');
    expect([board.claim(), board.task().strikes]).toEqual(['claim.submitted', 0]);
  });

  it('is escalated, at no strike, in place of another run', () => {
    const board = given(WITH_STEP);
    board.claim();
    lose(board);
    expect(board.run('owner', 'add_steps', { task_id: 't', verification_steps: [] })).toBe('E_FORBIDDEN');
    expect(restart(board)).toBe('task.escalated notice.opened');
    expect(board.task()).toMatchObject({ strikes: 0, escalation: { detail: expect.stringContaining('pool default') } });
  });

  it.each(['passed', 'failed'] as const)('takes no verdict from a run that was under way and %s', (outcome) => {
    const board = given(WITH_STEP);
    board.claim();
    lose(board);
    expect([board.report(outcome), board.answer]).toEqual(['', { counted: false }]);
    expect(restart(board)).toBe('task.escalated notice.opened');
  });

  it('is still judged by a reviewer, if it needs no run', () => {
    const board = given();
    lose(board);
    expect([board.claim(), restart(board), board.verify()]).toEqual(['claim.submitted', '', 'claim.verified']);
  });

  it.each([
    ['builder', {}, 'E_FORBIDDEN'],
    ['owner', WITH_STEP, 'E_VALIDATION'],
  ])('gets no successor there from %s', (by, terms, code) => {
    const board = given(WITH_STEP);
    board.run('owner', 'cancel_task', { task_id: 't' });
    lose(board);
    expect(board.create({ id: 'next', supersedes: 't', ...terms }, by)).toBe(code);
  });

  it.each(['due', 'running'])('has a recheck that is %s end with a notice', (state) => {
    const board = given({ ...IN_SHOP, recheck: 60 });
    board.claim('t', { commit: COMMIT });
    board.report('passed');
    const recheck = () => board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
    if (state === 'running') recheck();
    lose(board);
    expect(state === 'due' ? recheck() : restart(board, 2)).toBe('recheck.started recheck.finished notice.opened');
    expect(board.task().status).toBe('verified');
  });
});

it('gives each project its own notice of a pool that is down', () => {
  const board = bankWith();
  for (board.project of ['bank', 'default', 'bank'])
    board.run('service:escalation', 'open_notice', { kind: 'pool_down', pool: 'gpu', occasion: '', detail: 'Down' });
  expect([...board.notices.values()].map(({ project }) => project)).toEqual(['bank', 'default']);
});
