import type { Disclosure } from '@countersign/contracts/disclosure';
import { limits } from '@countersign/contracts/limits';
import type { Allowances } from '@countersign/contracts/repository';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { describe, expect, it } from 'vitest';
import { Board, COMMIT as commit, given, IN_SHOP, STEP } from '../testing/board';

const SHOP = { name: 'shop', url: '/shop' };
const changed = (paths?: string[]): Disclosure => ({ code: 'tests_changed', detail: 'Rewritten.', paths });
const ALL: Allowances = {
  known_failures: ['old'],
  source: ['data/*.csv'],
  accept: [{ code: 'tests_changed', paths: ['snapshots'] }],
};

function approving(stand: Allowances, by = 'admin', decision: 'approved' | 'rejected' = 'approved') {
  const board = given(IN_SHOP);
  board.claim('t', { commit });
  board.report('passed', { disclosures: [changed(['snapshots/a'])] });
  const input = { task_id: 't', decision, notes: 'Read', acknowledge: ['tests_changed' as const], stand };
  return Object.assign(board, { outcome: board.run(by, 'approve', input) });
}

/** Claims one more task in the repository, and answers with what its worker is told of the repository. */
function claimNext(board: Board, assignee = 'builder') {
  board.create({ ...IN_SHOP, id: 'next', assignee });
  board.claim('next', { commit }, assignee);
  return board.dispatch('next').repository;
}

function statusWith(board: Board, disclosure: Disclosure) {
  board.report('passed', { disclosures: [disclosure] }, 'next');
  return board.task('next').status;
}

describe('an approval that stands', () => {
  it('is an event for each thing, and counts for later claims beside the repository’s own lists', () => {
    const board = approving(ALL);
    expect(board.outcome).toBe('precedent.set precedent.set precedent.set claim.approved');
    board.run('admin', 'update_repository', { ...SHOP, known_failures: ['older'] });
    expect(claimNext(board)).toMatchObject({ known_failures: ['older', 'old'], source: ['data/*.csv'] });
  });

  it.each<[Disclosure, string]>([
    [changed(['snapshots/b', 'snapshots/c/d']), 'verified'],
    [changed(['snapshots/b', 'test/a.js']), 'awaiting_approval'],
    [changed(['snapshots-2/b']), 'awaiting_approval'],
    [changed([]), 'awaiting_approval'],
    [changed(), 'awaiting_approval'],
    [{ ...changed(['snapshots/b']), code: 'untested_change' }, 'awaiting_approval'],
  ])('leaves a claim that discloses %j %s', (disclosure, status) => {
    const board = approving(ALL);
    claimNext(board);
    expect(statusWith(board, disclosure)).toBe(status);
    expect(board.task('next').disclosures).toEqual([disclosure]);
  });

  it('does not count for the approver’s own work', () => {
    const board = approving(ALL);
    expect(claimNext(board, 'admin')).toMatchObject({ known_failures: [], source: [] });
    expect(statusWith(board, changed(['snapshots/b']))).toBe('awaiting_approval');
  });

  it.each<[string, Parameters<typeof approving>, string]>([
    ['from an assigner who is no admin', [ALL, 'owner'], 'E_FORBIDDEN'],
    ['with a rejection', [ALL, 'admin', 'rejected'], 'E_VALIDATION'],
    ['for what the claim does not disclose', [{ accept: [{ code: 'flaky', paths: ['a'] }] }], 'E_VALIDATION'],
    ['past the limit', [{ source: Array.from({ length: 200 }, (_, at) => `${at}`.padEnd(1000, 'x')) }], 'E_TOO_LARGE'],
  ])('is refused whole %s', (_, how, code) => {
    const board = approving(...how);
    expect([board.outcome, board.task().status]).toEqual([code, 'awaiting_approval']);
    expect(board.registry.repositories.get('shop')?.precedents).toBeUndefined();
  });

  it('is taken away by name, and by nothing else', () => {
    const board = approving(ALL);
    board.run('admin', 'update_repository', { ...SHOP, known_failures: ['older', 'oldest'], source: ['docs'] });
    board.run('admin', 'update_repository', { ...SHOP, setup: 'make' });
    const forget = (gone: Allowances) => board.run('admin', 'forget_in_repository', { name: 'shop', ...gone });
    expect([forget({}), forget({ source: ['old'] })]).toEqual(['E_VALIDATION', 'E_NOT_FOUND']);
    expect(forget({ ...ALL, known_failures: ['old', 'older'] })).toBe('repository.forgot');
    expect(claimNext(board)).toMatchObject({ known_failures: ['oldest'], source: ['docs'] });
    expect(statusWith(board, changed(['snapshots/b']))).toBe('awaiting_approval');
  });
});

describe('flakiness on the base', () => {
  function seen(flaky_on_base: string[], board = given(IN_SHOP), outcome: 'failed' | 'inconclusive' = 'failed') {
    board.claim('t', { commit });
    return Object.assign(board, { events: board.report(outcome, { flaky_on_base }) });
  }

  it.each(['failed', 'inconclusive'] as const)('is remembered from a run that %s, until an admin says', (outcome) => {
    const board = seen(['a', 'b', 'a'], undefined, outcome);
    board.run('admin', 'update_repository', SHOP);
    board.run('admin', 'forget_in_repository', { name: 'shop', flaky_tests: ['b'] });
    expect(claimNext(board)?.flaky_tests).toEqual(['a']);
  });

  it('is an event only when it is news', () => {
    const board = seen(['a']);
    expect(board.events).toBe('flakiness.seen run.finished claim.rejected');
    expect(seen(['a'], board).events).toBe('run.finished claim.rejected');
  });

  it('keeps the latest tests that fit', () => {
    const many = (prefix: string) => Array.from({ length: 500 }, (_, at) => `${prefix}${at}`.padEnd(100));
    const tests = claimNext(seen(many('b'), seen(many('a'))))?.flaky_tests;
    expect(jsonBytes(tests)).toBeLessThanOrEqual(limits.flakyTestsBytes + 1);
    expect(tests?.at(-1)).toBe(many('b').at(-1));
  });

  it('is not taken from a run that does not count, nor from a maker’s own task', () => {
    const board = given(IN_SHOP);
    board.claim('t', { commit });
    expect(board.report('failed', { flaky_on_base: ['a'] }, 't', { claim: 1, run: 2, started_at: '' })).toBe('');
    expect(seen(['a'], given(IN_SHOP, 'builder')).events).toBe('run.finished claim.rejected');
  });
});

it('marks the steps that a task took from its repository, which a maker’s successor may restate', () => {
  const board = new Board();
  board.run('admin', 'update_repository', { ...SHOP, default_steps: [STEP] });
  board.create({ ...IN_SHOP, on_rejection: 'close', verification_steps: [{ ...STEP, name: 'own', soft: true }] });
  board.claim('t', { commit });
  board.report('failed');
  board.create({ id: 'next', supersedes: 't', verification_steps: [STEP] }, 'builder');
  expect(board.task('next').verification_steps.map((step) => step.of_repository)).toEqual([true, undefined]);
});

it('sends a repository’s environment with each run, and keeps what an update leaves out', () => {
  const board = new Board();
  const kept = { timeout: 900, files: ['.env'], caches: ['target'], only_reaching_tests: true };
  board.run('admin', 'update_repository', { ...SHOP, ...kept, env: { A: '1' }, services: [{ name: 'redis' }] });
  board.run('admin', 'update_repository', { ...SHOP, env: { B: '2' }, services: [], files: undefined });
  const { env, ...rest } = claimNext(board)!;
  expect(env).toEqual({ B: '2' });
  expect(rest).toMatchObject({ ...kept, services: [] });
});
