import { NewTask } from '@countersign/contracts/contract';
import { expect, it } from 'vitest';
import { Board, COMMIT, given, STEP } from '../testing/board';

it('drops blank criteria, and needs one that is left', () => {
  const criteriaOf = (acceptance_criteria) =>
    NewTask.safeParse({ title: 'T', acceptance_criteria }).data?.acceptance_criteria;
  expect(criteriaOf(['', 'It opens', ' \u200b', '\u3164\u2800\u00ad'])).toEqual(['It opens']);
  for (const none of [[], ['', ' '], [1], 'It opens', undefined]) expect(criteriaOf(none)).toBeUndefined();
});

it.each([
  ['owner', [], ['suite']],
  ['owner', [STEP], ['check']],
  ['owner', [{ ...STEP, soft: true }], ['suite', 'check']],
  ['builder', [STEP], ['suite', 'check']],
])('gives a task of the builder’s that %s creates with %j the steps %j', (by, verification_steps, names) => {
  const board = new Board();
  board.run('admin', 'update_repository', { name: 'shop', url: '/shop', default_steps: [{ ...STEP, name: 'suite' }] });
  board.create({ verification_steps, repository: { name: 'shop', base: COMMIT } }, by);
  expect(board.task().verification_steps.map(({ name }) => name)).toEqual(names);
});

it('lets its assigner give the verdict without the verifier role, but no other assigner and no manager', () => {
  const claimed = (assigner) => {
    const board = given({}, assigner);
    board.claim();
    return board;
  };
  expect(claimed('owner').verify('t', 'owner')).toBe('claim.verified');
  expect(claimed('admin').verify('t', 'owner')).toBe('E_FORBIDDEN');
  expect(claimed('owner').verify('t', 'lead')).toBe('E_FORBIDDEN');
  expect(claimed('builder').verify('t', 'builder')).toBe('E_SELF_VERIFY');
});
