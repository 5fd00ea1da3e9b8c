import type { Disclosure } from '@countersign/contracts/disclosure';
import type { ClaimedCriteria } from '@countersign/contracts/kind';
import { limits } from '@countersign/contracts/limits';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { describe, expect, it } from 'vitest';
import { type Board, COMMIT, given, IN_SHOP, STEP } from './testing/board';

const acceptance_criteria = ['Adds', 'Rounds'];
const shop = (terms: Parameters<typeof given>[0] = {}) => given({ ...IN_SHOP, acceptance_criteria, ...terms });
const ADDS = { number: 1, tests: ['adds'] };
const ROUNDS = { number: 2, tests: ['rounds'] };
const UNMET = { number: 2, unmet: 'No rule\nfor halves.' };
const UNPROVEN: Disclosure = { code: 'criteria_unproven', detail: 'Criterion 1 has no test.', paths: ['a.js'] };

function judged(board: Board, tree: string, criteria?: ClaimedCriteria, disclosures: Disclosure[] = [], id = 't') {
  board.claim(id, { commit: COMMIT, criteria });
  board.report('passed', { tree, disclosures }, id);
  return board.task(id);
}

it.each<[string, (board: Board) => string, RegExp]>([
  [
    'a claim of a third',
    (board) => board.claim('t', { commit: COMMIT, criteria: [{ ...ADDS, number: 3 }] }),
    /^\/criteria\/0\/number: there is no criterion 3: the task has 2/,
  ],
  [
    'one given twice',
    (board) => board.claim('t', { commit: COMMIT, criteria: [ROUNDS, UNMET] }),
    /^\/criteria\/1\/number: criterion 2 is given twice/,
  ],
  [
    'a new task’s step',
    (board) => board.create({ id: 'u', verification_steps: [{ ...STEP, proves: [1, 2] }] }),
    /^\/verification_steps\/0\/proves\/1: there is no criterion 2/,
  ],
  [
    'an added step',
    (board) =>
      board.run('owner', 'add_steps', { task_id: 't', verification_steps: [{ ...STEP, name: 'b', proves: [3] }] }),
    /proves\/0: there is no criterion 3/,
  ],
  [
    'a default step',
    (board) =>
      board.run('admin', 'update_repository', {
        name: 'shop',
        url: '/shop',
        default_steps: [{ ...STEP, proves: [1] }],
      }),
    /^\/default_steps\/0\/proves: .*knows no criteria/,
  ],
])('refuses a wrong criterion in %s', (_, act, message) => {
  const board = shop();
  expect([act(board), (board.answer as Error).message]).toEqual(['E_VALIDATION', expect.stringMatching(message)]);
});

it('sends the criteria to the worker only with a claim in a repository', () => {
  const [named, silent, elsewhere] = [shop({ recheck: 60 }), shop(), given({ verification_steps: [STEP] })];
  named.claim('t', { commit: COMMIT, criteria: [ADDS] });
  silent.claim('t', { commit: COMMIT });
  elsewhere.claim('t', { criteria: [ADDS] });
  expect([named, silent, elsewhere].map((board) => board.dispatch().criteria)).toEqual([
    { texts: acceptance_criteria, claimed: [ADDS] },
    { texts: acceptance_criteria, claimed: [] },
    undefined,
  ]);
  expect(JSON.stringify(silent.log.at(-1))).not.toContain('criteria');
  named.report('passed');
  named.run('service:reconciler', 'start_recheck', { task_id: 't', after_run: 1 });
  expect(named.dispatch()).toMatchObject({ recheck: true, criteria: undefined });
});

describe('a criterion that is declared unmet', () => {
  it('holds a claim that a reviewer passed, until it is met', () => {
    const board = given({ acceptance_criteria });
    board.claim('t', { criteria: [UNMET] });
    expect(board.verify()).toBe('claim.held');
    expect(board.task().disclosures).toEqual([
      {
        code: 'criteria_unproven',
        detail: 'The claimant says that criterion 2 is unmet: No rule for halves.',
        unmet: [2],
      },
    ]);
    expect(board.finish('t')).toBe('claim.verified');
  });

  it('shares one disclosure with what the run found, which no paths can accept', () => {
    expect(judged(shop(), 'one', [UNMET], [UNPROVEN]).disclosures).toEqual([
      { code: 'criteria_unproven', detail: expect.stringMatching(/halves.\nCriterion 1 has/), unmet: [2] },
    ]);
  });

  it('cannot be accepted in advance, as a missing witness can', () => {
    const accepting = () => shop({ accept_disclosures: ['criteria_unproven'] });
    expect(judged(accepting(), 'one', [ROUNDS], [UNPROVEN]).status).toBe('verified');
    const board = accepting();
    expect(judged(board, 'one', [UNMET]).status).toBe('awaiting_approval');
    const approve = (acknowledge: Disclosure['code'][]) =>
      board.run('owner', 'approve', { task_id: 't', decision: 'approved', acknowledge });
    expect([approve([]), approve(['criteria_unproven'])]).toEqual(['E_DISCLOSURES_UNACKNOWLEDGED', 'claim.approved']);
  });

  it.each([
    [['Rounds', 'Adds'], [[1]]],
    [['Adds', 'Subtracts'], []],
  ])('follows its text into a successor that asks for %j', (asked, unmet) => {
    const board = shop({ on_rejection: 'close' });
    judged(board, 'one', [UNMET]);
    board.run('owner', 'approve', { task_id: 't', decision: 'rejected', notes: 'No' });
    board.create({ ...IN_SHOP, id: 'next', supersedes: 't', acceptance_criteria: asked });
    expect(judged(board, 'one', undefined, [], 'next').disclosures.map((each) => each.unmet)).toEqual(unmet);
  });

  it('fits an event beside all that a run can disclose', () => {
    const many = Array.from({ length: 50 }, (_, index) => ({ number: index + 1, unmet: 'x'.repeat(1000) }));
    const board = shop({ acceptance_criteria: many.map(({ number }) => `Does ${number}`) });
    judged(board, 'one', many, [{ code: 'flaky', detail: 'y'.repeat(55_000) }]);
    expect(board.task().disclosures[0]?.unmet).toHaveLength(50);
    expect(jsonBytes(board.log.at(-1))).toBeLessThan(limits.eventBytes);
  });
});

it.each<[string, ClaimedCriteria | undefined, Disclosure[], string, ClaimedCriteria | undefined, string[]]>([
  ['the same files with tests now named', undefined, [UNPROVEN], 'one', [ADDS, ROUNDS], []],
  ['the same files with none named again', undefined, [UNPROVEN], 'one', [], ['criteria_unproven']],
  ['the same tests in another order', [ADDS, ROUNDS], [UNPROVEN], 'one', [ROUNDS, ADDS], ['criteria_unproven']],
  [
    'other tests, after another disclosure too',
    [ADDS],
    [UNPROVEN, { code: 'flaky', detail: 'Once.' }],
    'one',
    [ADDS, ROUNDS],
    ['flaky'],
  ],
  ['a test for what was unmet in the same files', [UNMET], [], 'one', [ADDS, ROUNDS], ['criteria_unproven']],
  ['silence about what was unmet in the same files', [UNMET], [], 'one', undefined, ['criteria_unproven']],
  ['a test for what was unmet in other files', [UNMET], [], 'two', [ADDS, ROUNDS], []],
])('judges a second claim: %s', (_, first, found, tree, second, codes) => {
  const board = shop();
  judged(board, 'one', first, found);
  expect(judged(board, tree, second).disclosures.map(({ code }) => code)).toEqual(codes);
});
