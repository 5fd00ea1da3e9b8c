import type { Parsed } from '@countersign/contracts/operations';
import { expect, it } from 'vitest';
import { foundationsOf } from '../foundations';
import { nextRecipients } from '../recipients';
import { type Board, COMMIT, given, IN_SHOP, STEP } from '../testing/board';

const task_id = 't';

const propose = (board: Board, terms: Partial<Parsed<'propose_task'>> = {}, by = 'builder') =>
  board.run(by, 'propose_task', { task_id, title: 'Also this', acceptance_criteria: ['It works'], ...terms });
const accept = (board: Board, by = 'owner', more = {}) =>
  board.run(by, 'accept_proposal', { task_id, proposal: 1, id: 'next', ...more });

it('goes to the assigner, outlives its task, and becomes a task once', () => {
  const board = given();
  expect(propose(board, { priority: 9, labels: ['db'], depends_on: ['t'] })).toBe('notice.opened proposal.made');
  board.finish('t');
  const notice = board.notice(board.task().open_notices![0]!)!;
  expect(nextRecipients(board.registry, notice, board.task())).toEqual(['owner']);

  accept(board, 'owner', { priority: 1 });
  expect(board.task('next')).toMatchObject({ assigner: 'owner', status: 'pending', priority: 1, labels: ['db'] });
  expect(board.task()).toMatchObject({ open_notices: [], proposals: [{ status: 'accepted', task_id: 'next' }] });
  expect(accept(board, 'owner', { id: 'again' })).toBe('E_INVALID_STATE');
});

it.each<[Partial<Parsed<'propose_task'>>, string]>([
  [{ accept_disclosures: ['flaky'] }, 'E_CONTRACT_LOCKED'],
  [{ close_on_artifact: true, artifact: '/done' }, 'E_CONTRACT_LOCKED'],
  [{ verification_steps: [{ ...STEP, hidden: true }] }, 'E_VALIDATION'],
  [{ depends_on: ['nothing'] }, 'E_VALIDATION'],
])('refuses %j', (terms, code) => expect(propose(given(), terms)).toBe(code));

it('keeps the repository’s steps, and the proposer’s stay their own', () => {
  const board = given();
  const default_steps = [{ type: 'test' as const, command: 'npm test', name: 'suite' }];
  board.run('admin', 'update_repository', { name: 'shop', default_steps });
  propose(board, IN_SHOP);
  accept(board);
  expect(board.task('next').verification_steps).toMatchObject([
    { name: 'suite' },
    { name: 'check', author: 'builder' },
  ]);
});

it('is made only by a maker, and answered by none', () => {
  const board = given();
  expect(propose(board, {}, 'teammate')).toBe('E_FORBIDDEN');
  propose(board);
  expect(accept(board, 'builder')).toBe('E_CONTRACT_LOCKED');
  expect(board.run('lead', 'decline_proposal', { task_id, proposal: 1 })).toBe('proposal.declined notice.closed');
  expect(accept(board)).toBe('E_INVALID_STATE');
});

it('cannot flood an inbox', () => {
  const board = given();
  for (let count = 0; count < 10; count++) propose(board);
  expect(propose(board)).toBe('E_TOO_LARGE');
});

it.each([false, true])(
  'gives its proposer no way into the base, nor to call a test flaky (superseded: %s)',
  async (again) => {
    const board = given(IN_SHOP);
    board.run('admin', 'update_repository', { name: 'shop', default_steps: [STEP] });
    propose(board, { repository: IN_SHOP.repository, parent: 't' });
    accept(board, 'owner', { assignee: 'builder' });
    const id = again ? 'again' : 'next';
    if (again) {
      board.run('owner', 'cancel_task', { task_id: 'next' });
      board.create({ id, supersedes: 'next', acceptance_criteria: ['It works'] }, 'builder');
    }
    board.claim(id, { commit: COMMIT });
    board.report('passed', { base: IN_SHOP.repository.base, flaky_on_base: ['a'] }, id);
    expect(board.task(id)).toMatchObject({ status: 'verified', assigner: 'owner', proposer: 'builder' });
    expect(await foundationsOf(board.task(), async (each) => board.task(each))).toEqual([]);
    expect(board.registry.repositories.get('shop')?.flaky_tests).toBeUndefined();
  },
);
