import { COMMIT, given, IN_SHOP } from '@countersign/domain/testing/board';
import { expect, it } from 'vitest';
import { checkOf } from './check-of';
import { wordingOf } from './wording';

const HOSTILE = '@everyone <img src=x> [click](https://evil.test)';

function checkAfter(...[outcome, found]: Parameters<ReturnType<typeof given>['report']>) {
  const board = given({ ...IN_SHOP, repository: { name: 'shop', follow: 'main' } });
  board.claim('t', { commit: COMMIT });
  board.report(outcome, found);
  const standing = { reference: 't/1.1', task: board.task(), claim: 1, approvers: ['hub:lee'] };
  return checkOf({ name: 'countersign', commit: COMMIT }, standing, wordingOf(standing));
}

it.for([
  ['passed', 'passed', {}, 'Verified: its steps passed'],
  ['waiting', 'passed', { disclosures: [{ code: 'flaky', detail: HOSTILE }] }, 'Held for flaky'],
  ['failed', 'failed', { reason: HOSTILE }, 'Rejected: check failed'],
  ['failed', 'failed', { conflict: true, base: COMMIT }, 'It conflicts with the branch'],
  ['running', 'inconclusive', { reason: HOSTILE }, 'Could not be checked yet'],
  ['waiting', 'failed', { red: { commit: COMMIT, detail: HOSTILE } }, 'Its branch is red'],
  ['waiting', 'failed', { blocked: true, reason: HOSTILE }, 'What it builds on'],
] as const)('is %s after a run that %s with %j', ([state, outcome, found, title]) => {
  const check = checkAfter(outcome, found as never);
  expect([check.state, check.title]).toEqual([state, expect.stringContaining(title)]);
  expect(check.details.replace(/`[^`]*`/g, '')).not.toMatch(/@|(?<!\\)[<[]|https:/);
});
