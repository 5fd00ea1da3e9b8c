import { operations } from '@countersign/contracts/operations';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { PullRequest } from '../forges/forge';
import { stateOf } from './state-of';

const PLACE = { forge: { name: 'hub', pool: 'default' }, repository: 'shop', branch: 'main' };
const PULL: PullRequest = {
  ...{ number: 7, url: 'https://hub.test/7', title: 'Fix', body: '', author: 'Dana', state: 'open', draft: false },
  ...{ commit: 'a'.repeat(40), branch: 'topic', fromFork: false, target: 'main' },
};

it('names tasks by the description, the branch, and then the newest commit', () => {
  const commits = ['Old\n\nCountersign-Task: older', 'New\n\ncountersign-task: newer'].map((message) => ({
    message,
    logins: [],
  }));
  const pull = {
    ...PULL,
    body: 'See Countersign-Task: prose\r\nCountersign-Task: `said`\r\n',
    branch: 'countersign/branch',
  };
  expect(stateOf(PLACE, pull, commits).names).toEqual(['said', 'branch', 'newer', 'older']);
  expect(stateOf(PLACE, PULL, []).names).toEqual([]);
});

it('is taken by the record, whatever people write', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(
      ' ',
      'é'.repeat(70_000),
      `Criterion 1 unmet: ${'x\n'.repeat(9)}`,
      `This test was wrong: \`${'t'.repeat(5000)}\`: ${'why '.repeat(9000)}`,
      `Criterion 1: ${'t'.repeat(5000)}`,
      `${' '.repeat(600)}x`,
    ),
  );
  const property = fc.property(
    text,
    text,
    text,
    fc.constantFrom('shop', 'магазин', 'a/b.c', 'n'.repeat(100)),
    (title, body, message, repository) => {
      const state = stateOf({ ...PLACE, repository }, { ...PULL, title, body }, [
        { message, logins: ['renovate[bot]'] },
      ]);
      expect(operations.follow_pull_request.input.safeParse(state).error).toBeUndefined();
    },
  );
  fc.assert(property, { seed: 19, numRuns: 100 });
});
