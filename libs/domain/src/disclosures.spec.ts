import { describe, expect, it } from 'vitest';
import { type Board, given, STEP } from './testing/board';

const task_id = 't';
const codes = (board: Board) => board.task().disclosures.map(({ code }) => code);
const check = (board: Board, by: string, provenance?: 'real' | 'synthetic') =>
  board.run(by, 'record_check', { task_id, name: 'Sample', passed: true, provenance });

it('keeps a tool that was tried on 16 made-up rows unpublished until an outsider and the owner have signed', () => {
  const board = given({ stage: 'publish' });
  board.run('builder', 'record_check', { task_id, name: '16 made-up rows', passed: true, provenance: 'synthetic' });
  expect(board.task().checks?.[0]?.label).toBe('SELF — UNVERIFIED');
  board.claim();
  expect(board.verify('t', 'teammate')).toBe('E_SAME_TEAM');
  expect(board.verify('t', 'auditor')).toBe('claim.held');
  const approve = (by: string, ...acknowledge: 'synthetic_data'[]) =>
    board.run(by, 'approve', { task_id, decision: 'approved', acknowledge });
  expect(approve('builder', 'synthetic_data')).toBe('E_SELF_VERIFY');
  expect(approve('auditor', 'synthetic_data')).toBe('E_FORBIDDEN');
  expect(approve('owner')).toBe('E_DISCLOSURES_UNACKNOWLEDGED');
  expect(approve('owner', 'synthetic_data')).toBe('claim.approved');
  expect([board.task().status, codes(board)]).toEqual(['verified', ['synthetic_data']]);
});

describe('provenance', () => {
  it.each([
    ['internal', undefined, []],
    ['publish', 'real', []],
    ['publish', 'synthetic', ['synthetic_data']],
    ['build-demo', 'none', ['no_provenance']],
    ['demo-publish', undefined, ['no_provenance']],
  ] as const)('at the stage %s, a step on %s data discloses %j', (stage, provenance, expected) => {
    const board = given({ stage, verification_steps: [{ ...STEP, provenance }] });
    board.claim();
    board.report('passed');
    expect(codes(board)).toEqual(expected);
  });

  it.each([
    ['teammate', true, ['no_provenance']],
    ['teammate', false, []],
    ['auditor', true, []],
  ])('a check on real data by the %s, with produces_code %s, leaves %j', (by, produces_code, expected) => {
    const board = given({ stage: 'publish', produces_code });
    check(board, by, 'real');
    board.finish('t');
    expect(codes(board)).toEqual(expected);
  });

  it.each([
    ['visitor', 'synthetic', 'verified'],
    ['visitor', undefined, 'verified'],
    ['lead', 'synthetic', 'awaiting_approval'],
  ] as const)('after a check by the viewer %s on %s data, a passing claim is %s', (by, provenance, status) => {
    const board = given({ stage: 'publish', verification_steps: [{ ...STEP, provenance: 'real' }] });
    board.enrol('admin', 'visitor', { roles: ['viewer'] });
    expect(check(board, by, provenance)).toBe('check.recorded');
    board.claim();
    board.report('passed');
    expect(board.task().status).toBe(status);
  });

  it('does not count a viewer’s check on made-up data as one that passed', () => {
    const board = given({ stage: 'publish' });
    board.enrol('admin', 'visitor', { roles: ['viewer'] });
    check(board, 'visitor', 'synthetic');
    board.finish('t');
    expect(codes(board)).toEqual(['no_provenance']);
  });

  it('is not shed by a maker who starts over', () => {
    const board = given({ stage: 'publish', on_rejection: 'close' });
    check(board, 'auditor', 'synthetic');
    board.strike().create({ id: 'next', supersedes: 't' }, 'builder');
    board.finish('next');
    expect(board.task('next').disclosures).toMatchObject([{ code: 'synthetic_data' }]);
  });

  it('labels a check once its author becomes a maker', () => {
    const board = given({ assignee: undefined });
    check(board, 'teammate', 'real');
    expect(board.task().checks?.[0]?.label).toBeUndefined();
    board.claim();
    expect(board.task().checks?.[0]?.label).toBe('SELF — UNVERIFIED');
  });

  it('adds what a late check discloses to what must be acknowledged', () => {
    const board = given({ stage: 'publish' });
    board.finish('t');
    check(board, 'auditor', 'synthetic');
    expect(board.run('owner', 'approve', { task_id, decision: 'approved', acknowledge: ['no_provenance'] })).toBe(
      'E_DISCLOSURES_UNACKNOWLEDGED',
    );
  });
});

it('records a teammate’s verdict, and lets it stand, when the team rule is only observed', () => {
  const board = given({ stage: 'publish' });
  board.run('admin', 'set_policy', { team_rule: 'observe' });
  check(board, 'teammate', 'real');
  board.claim();
  expect(board.verify('t', 'builder')).toBe('E_SELF_VERIFY');
  expect(board.verify('t', 'teammate')).toBe('rule.observed claim.verified');
});

describe('a disclosure from the run', () => {
  const disclosures = [{ code: 'tests_changed', detail: 'One was rewritten.' } as const];
  const reported = (accept_disclosures: ('tests_changed' | 'flaky')[]) => {
    const board = given({ verification_steps: [STEP], accept_disclosures });
    board.claim();
    board.report('passed', { disclosures });
    return board;
  };

  it('stays on the record when it was accepted in advance', () => {
    expect(reported(['tests_changed']).task()).toMatchObject({ status: 'verified', disclosures });
  });

  it('costs a strike when a manager rejects it', () => {
    const board = reported(['flaky']);
    board.run('lead', 'approve', { task_id, decision: 'rejected', notes: 'Keep the test' });
    expect(board.task()).toMatchObject({ status: 'in_progress', strikes: 1 });
  });

  it('cannot be approved past a step that was added since', () => {
    const board = reported([]);
    board.run('owner', 'add_steps', { task_id, verification_steps: [{ ...STEP, name: 'more' }] });
    expect(board.run('owner', 'approve', { task_id, decision: 'approved', acknowledge: ['tests_changed'] })).toBe(
      'E_INVALID_STATE',
    );
  });
});
