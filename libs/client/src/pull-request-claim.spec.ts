import { describe, expect, it } from 'vitest';
import { claimOfPullRequest } from './pull-request-claim';

const ONLY_A_REFACTOR = 'Tidies up.\r\n\r\nOnly a refactor: one helper for both totals.';

describe('the claim of a pull request', () => {
  it.each([
    'refactor: share a helper',
    'Refactoring the cart',
    'WIP: refactor(cart): fix names',
    '[SHOP-1] ♻️ Refactor',
  ])('is a refactor under the title %s', (title) =>
    expect(claimOfPullRequest({ title, body: null })).toEqual({ kind: 'refactor' }),
  );

  it.each(['Share a helper', 'fix: a refactor broke it', 'Undo the refactor', '', '[', '[]'])(
    'names no kind under the title "%s" alone',
    (title) => expect(claimOfPullRequest({ title })).toEqual({}),
  );

  it.each([
    'fix: round',
    'Fixes the total',
    'feat(cart)!: add',
    'Draft: [fix] round',
    ':bug: Bugfix',
    'SHOP-1: Fix it',
  ])('calls it a refactor late under the title %s', (title) =>
    expect(claimOfPullRequest({ title, body: ONLY_A_REFACTOR })).toEqual({ kind: 'refactor', late: true }),
  );

  it.each(['Share a helper', 'Fixtures move to one folder', 'refactor: share'])(
    'takes the description’s word under the title %s',
    (title) => expect(claimOfPullRequest({ title, body: ONLY_A_REFACTOR })).toEqual({ kind: 'refactor' }),
  );

  it('reads wrong tests and criteria, and nothing from a template’s comment', () => {
    const body = '<!--\nOnly a refactor: say why\n-->\nThis test was wrong: `adds`: it was off.\nCriterion 2: rounds';
    expect(claimOfPullRequest({ title: 'fix: round', body }, 2)).toEqual({
      wrong_tests: [{ test: 'adds', reason: 'it was off.' }],
      criteria: [{ number: 2, tests: ['rounds'] }],
    });
  });
});
