import type { Disclosure } from '@countersign/contracts/disclosure';
import { limits } from '@countersign/contracts/limits';
import { jsonBytes } from '@countersign/contracts/shorten-result';
import { describe, expect, it } from 'vitest';
import { type Board, COMMIT, FINDING, given, IN_SHOP } from './testing/board';

const task_id = 't';
const commit = COMMIT;
const FLAKY: Disclosure = { code: 'flaky', detail: 'It passed on the third try.', tests: ['adds'] };

function judged(board: Board, tree: string, disclosures: Disclosure[] = [], id = 't') {
  board.claim(id, { commit });
  return board.report('passed', { tree, disclosures }, id);
}

function held(terms: Parameters<typeof given>[0] = {}) {
  const board = given({ ...IN_SHOP, ...terms });
  judged(board, 'one', [FLAKY]);
  return board;
}

it('does not take for a regression what failed when the claim was approved', () => {
  const board = given({ ...IN_SHOP, recheck: 60 });
  judged(board, 'one', [{ code: 'old_failures', detail: 'It fails on the base too.', tests: ['accents'] }]);
  board.run('owner', 'approve', { task_id, decision: 'approved', acknowledge: ['old_failures'] });
  board.run('service:reconciler', 'start_recheck', { task_id, after_run: 1 });
  expect(board.dispatch()).toMatchObject({ recheck: true, repository: { known_failures: ['accents'] } });
});

it.each(['approved', 'rejected'] as const)(
  'a claim that was checked again is not %s on its earlier run',
  (decision) => {
    const board = held();
    board.run('owner', 'grant_waiver', { task_id, code: 'warnings_found', reason: 'Known' });
    board.report('passed', { tree: 'one', disclosures: [{ ...FLAKY, tests: ['adds', 'divides'] }] });
    const decide = (run: number) =>
      board.run('owner', 'approve', { task_id, decision, claim: 1, run, notes: 'Read', acknowledge: ['flaky'] });
    expect([decide(1), decide(2)]).toEqual([
      'E_INVALID_STATE',
      decision === 'approved' ? 'claim.approved' : 'claim.declined',
    ]);
  },
);

describe('a claim from a hold', () => {
  it('costs no strike, and voids the held claim', () => {
    const board = held();
    expect(judged(board, 'two')).toBe('run.finished claim.verified');
    expect(board.task()).toMatchObject({
      strikes: 0,
      disclosures: [],
      claims: [{ status: 'void', replaced: true, verdict: { held_for: ['flaky'] } }, { status: 'verified' }],
    });
  });

  it('is only for the assignee', () => expect(held().claim('t', { commit }, 'teammate')).toBe('E_FORBIDDEN'));

  it('closes the notice that nobody has approved', () => {
    const board = held();
    const notice = { kind: 'approval', task_id, detail: 'Late', occasion: board.task().status_since } as const;
    board.run('service:escalation', 'open_notice', notice);
    expect(board.claim('t', { commit })).toBe('claim.submitted notice.closed');
  });

  it('leaves the hold as it is, however often the gates refuse it', () => {
    const board = held();
    const { status, status_since, claims, disclosures } = board.task();
    for (let count = 0; count < 12; count++)
      expect(board.claim('t', { commit, findings: [FINDING] })).toBe('E_GATE_REFUSED');
    expect(board.task()).toMatchObject({ status, status_since, claims, disclosures });
    expect(board.run('owner', 'approve', { task_id, decision: 'approved', acknowledge: ['flaky'] })).toBe(
      'claim.approved',
    );
  });

  it.each(['approved', 'rejected'] as const)('is %s only by its number', (decision) => {
    const board = held();
    judged(board, 'two', [FLAKY]);
    const decide = (claim?: number) =>
      board.run('owner', 'approve', { task_id, decision, claim, notes: 'Read', acknowledge: ['flaky'] });
    expect([decide(), decide(1)]).toEqual(['E_VALIDATION', 'E_INVALID_STATE']);
    expect(decide(2)).toBe(decision === 'approved' ? 'claim.approved' : 'claim.declined');
  });

  it('cannot go on for ever', () => {
    const board = held();
    for (let count = 0; count < limits.replacedClaims; count++) judged(board, 'one');
    expect([board.claim('t', { commit }), board.task().status]).toEqual(['E_INVALID_STATE', 'awaiting_approval']);
  });
});

describe('an unchanged tree', () => {
  it.each<[string, (board: Board) => unknown]>([
    ['at once', () => {}],
    ['after another held claim', (board) => judged(board, 'two', [{ code: 'exit_code_only', detail: 'No report.' }])],
    ['after a rejected claim', (board) => [board.claim('t', { commit }), board.report('failed', { tree: 'two' })]],
    ['after it was declined', (board) => board.run('owner', 'approve', { task_id, decision: 'rejected', notes: 'No' })],
  ])('keeps what was disclosed of it %s', (_, between) => {
    const board = held();
    between(board);
    expect(judged(board, 'one')).toBe('run.finished claim.held');
    expect(board.task().disclosures).toEqual([{ ...FLAKY, detail: expect.stringContaining(FLAKY.detail) }]);
  });

  it.each([
    ['builder', {}, 'awaiting_approval'],
    ['owner', IN_SHOP, 'awaiting_approval'],
    ['owner', { ...IN_SHOP, kind: 'refactor' as const }, 'verified'],
  ])('is, in a successor by the %s with %j, %s', (by, terms, status) => {
    const board = held({ on_rejection: 'close' });
    board.run('owner', 'approve', { task_id, decision: 'rejected', notes: 'No' });
    board.create({ id: 'next', supersedes: 't', ...terms }, by);
    judged(board, 'one', [], 'next');
    expect(board.task('next').status).toBe(status);
  });

  it('says once what each run found again', () => {
    const board = held();
    judged(board, 'one', [FLAKY]);
    expect(board.task().disclosures).toEqual([FLAKY]);
  });

  it('lists the tests of every run, and no paths that only some of them gave', () => {
    const board = held();
    judged(board, 'one', [{ ...FLAKY, tests: ['subtracts'], paths: ['a.test.js'] }]);
    expect(board.task().disclosures).toEqual([
      { code: 'flaky', detail: expect.any(String), tests: ['subtracts', 'adds'] },
    ]);
  });

  it('fits an event, however much was disclosed of it', () => {
    const board = held();
    for (const letter of 'abcde') judged(board, 'one', [{ ...FLAKY, detail: letter.repeat(50_000) }]);
    expect(jsonBytes(board.log.at(-1))).toBeLessThan(limits.eventBytes);
  });
});

describe('the maker’s word for a refactor', () => {
  const refactor = { commit, kind: 'refactor' } as const;
  const wordAfter = (before: (board: Board) => unknown, terms = {}, id = 't') => {
    const board = given({ ...IN_SHOP, kind: 'any', ...terms });
    before(board);
    board.claim(id, refactor);
    return board.dispatch(id).refactor;
  };
  const rejected = (claim: object) => (board: Board) => [board.claim('t', claim), board.report('failed')];

  it.each<[string, (board: Board) => unknown, string]>([
    ['in the first claim', () => {}, 'stated'],
    ['after a refusal', (board) => board.claim('t', { commit, findings: [FINDING] }), 'stated'],
    ['after a rejected claim that said so too', rejected(refactor), 'stated'],
    ['after a rejected claim', rejected({ commit }), 'late'],
    ['after a held claim', (board) => judged(board, 'one', [FLAKY]), 'late'],
    ['after one that was late', (board) => [rejected({ commit })(board), rejected(refactor)(board)], 'late'],
  ])('%s', (_, before, word) => expect(wordAfter(before)).toBe(word));

  it('is late in a successor too', () => {
    const startOver = (board: Board) => [
      rejected({ commit })(board),
      board.create({ id: 'next', supersedes: 't' }, 'builder'),
    ];
    expect(wordAfter(startOver, { on_rejection: 'close' }, 'next')).toBe('late');
  });

  it('goes to the worker with the contract’s kind, which a successor keeps, and the wrong tests', () => {
    const board = given({ ...IN_SHOP, kind: 'docs', on_rejection: 'close' });
    rejected({ commit })(board);
    expect(board.create({ id: 'next', supersedes: 't', kind: 'any' }, 'builder')).toBe('E_CONTRACT_LOCKED');
    board.create({ id: 'next', supersedes: 't' }, 'builder');
    const wrong_tests = [{ test: 'adds', reason: 'Two and three are five.' }];
    board.claim('next', { commit, kind: 'fix', wrong_tests });
    expect(board.dispatch('next')).toMatchObject({ kind: 'docs', refactor: undefined, wrong_tests });
  });
});
