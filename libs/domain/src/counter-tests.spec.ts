import type { CounterTestResult } from '@countersign/contracts/counter-test';
import { limits } from '@countersign/contracts/limits';
import type { CriterionReview } from '@countersign/contracts/run';
import { describe, expect, it } from 'vitest';
import { type Board, COMMIT, given, IN_SHOP, STEP } from './testing/board';

const acceptance_criteria = ['Adds', 'Rounds'];
const TERMS = { ...IN_SHOP, acceptance_criteria, verify_by: 'both' as const };
const TEST = { name: 'counter-1', criterion: 2, command: 'node halves.js', files: { 'halves.js': 'assert(false)' } };
const kept = (status: CounterTestResult['status']): CounterTestResult => ({ ...TEST, status, kept: true });

interface Scene {
  statuses?: CriterionReview['status'][];
  tree?: string;
  id?: string;
}

function judged(board: Board, counter_tests: CounterTestResult[], scene: Scene = {}) {
  const { statuses = ['met', 'met'], tree = `tree-${board.position}`, id = 't' } = scene;
  const criteria = statuses.map((status, at) => ({ criterion: acceptance_criteria[at]!, status }));
  board.claim(id, { commit: COMMIT });
  return board.report('passed', { tree, counter_tests, review: { agent: 'a', criteria, notes: 'Read.' } }, id);
}

/** A task whose first claim was rejected by TEST. */
function struck(terms: Parameters<typeof given>[0] = {}) {
  const board = given({ ...TERMS, ...terms });
  judged(board, [{ ...TEST, status: 'failed', output: 'It gives 2.' }]);
  return board;
}

describe('a new counter-test', () => {
  it('rejects the claim when it fails, whatever the criteria are said to be, and is kept', () => {
    const { strikes, counter_tests, claims } = struck().task();
    expect({ strikes, counter_tests }).toEqual({ strikes: 1, counter_tests: [TEST] });
    expect(claims[0]?.verdict?.notes).toMatch(/counter-1 \(criterion 2\).*wrong_tests/);
  });

  it.each(['passed', 'withdrawn', 'flaky', 'not_run'] as const)('changes nothing as %s', (status) =>
    expect(judged(given(TERMS), [{ ...TEST, status }])).toBe('run.finished claim.verified'),
  );

  it('does not overturn a failed step by passing', () => {
    const board = given(TERMS);
    board.claim('t', { commit: COMMIT });
    const steps = [{ name: STEP.name, status: 'failed' as const }];
    expect(board.report('passed', { steps, counter_tests: [{ ...TEST, status: 'passed' }] })).toContain('rejected');
  });

  it('takes the place of the oldest, once the task keeps its most', () => {
    const board = struck();
    const more = Array.from({ length: limits.keptCounterTests }, (_, at) => `counter-${at + 2}`);
    judged(board, [kept('passed'), ...more.map((name) => ({ ...TEST, name, status: 'failed' as const }))]);
    expect(board.task().counter_tests?.map(({ name }) => name)).toEqual(more);
  });
});

describe('a kept counter-test', () => {
  it.each([
    ['passed', 'run.finished claim.verified', []],
    ['failed', 'run.finished claim.rejected', []],
    ['contested', 'run.finished claim.held', ['tests_changed']],
    ['not_run', 'run.finished claim.held', ['tests_changed']],
    ['flaky', 'run.finished claim.held', ['flaky']],
  ] as const)('as %s gives %s', (status, events, codes) => {
    const board = struck();
    expect(judged(board, [kept(status)])).toBe(events);
    expect(board.task().disclosures.map(({ code }) => code)).toEqual(codes);
  });

  it('must be run, or the run is inconclusive', () => {
    const board = struck();
    expect(judged(board, [{ ...TEST, status: 'passed' }])).toBe('run.inconclusive');
    expect(board.task().claims[1]?.inconclusive?.reason).toBe('The worker did not run every counter-test.');
  });

  it('that was flaky holds the same files when they are lucky', () => {
    const board = struck();
    judged(board, [kept('flaky')], { tree: 'same' });
    expect(judged(board, [kept('passed')], { tree: 'same' })).toContain('claim.held');
    expect(judged(board, [kept('passed')])).toContain('claim.verified');
  });

  it('outlasts an amendment, and is left out of a recheck', () => {
    const board = struck({ recheck: 60 });
    judged(board, [kept('contested')]);
    board.run('owner', 'move_base', { task_id: 't', base: 'd'.repeat(40), forward: true });
    expect(board.dispatch().counter_tests).toEqual([TEST]);
    board.report('passed', { counter_tests: [kept('passed')] });
    board.verify();
    board.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 2 });
    expect(board.dispatch()).toMatchObject({ recheck: true, counter_tests: undefined });
    board.report('failed');
    expect(board.task(board.task().superseded_by).counter_tests).toBeUndefined();
  });

  it.each([
    ['a maker’s successor', 'builder', TERMS, [TEST]],
    [
      'one that moves its criterion',
      'owner',
      { ...TERMS, acceptance_criteria: ['Rounds'] },
      [{ ...TEST, criterion: 1 }],
    ],
    ['no successor that drops its criterion', 'owner', { ...TERMS, acceptance_criteria: ['Adds'] }, undefined],
    ['no successor without its repository', 'owner', { acceptance_criteria }, undefined],
  ])('passes to %s', (_, by, { acceptance_criteria, ...terms }, expected) => {
    const board = struck({ on_rejection: 'close' });
    board.create({ ...(by === 'owner' && terms), acceptance_criteria, id: 'u', supersedes: 't' }, by);
    expect(board.task('u').counter_tests).toEqual(expected);
  });
});

describe('a contest', () => {
  it('costs no strike, and needs a person although the contract accepts tests_changed', () => {
    const board = struck({ accept_disclosures: ['tests_changed'] });
    judged(board, [kept('contested')], { statuses: ['met', 'unmet'] });
    expect(board.task()).toMatchObject({
      status: 'awaiting_approval',
      strikes: 1,
      disclosures: [{ code: 'tests_changed', contested: ['counter-1'] }],
    });
    const approve = (acknowledge: 'tests_changed'[]) =>
      board.run('owner', 'approve', { task_id: 't', decision: 'approved', acknowledge });
    expect([approve([]), approve(['tests_changed'])]).toEqual(['E_DISCLOSURES_UNACKNOWLEDGED', 'claim.approved']);
  });

  it('does not shield another criterion', () =>
    expect(judged(struck(), [kept('contested')], { statuses: ['unmet', 'met'] })).toContain('claim.rejected'));

  it('is held too when a person gives the review', () => {
    const board = struck();
    expect(judged(board, [kept('contested')], { statuses: ['unverifiable', 'met'] })).toBe('run.finished');
    expect(board.verify()).toBe('claim.held');
  });
});
