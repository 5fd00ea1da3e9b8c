import type { Task } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { isSentBack } from './send-back';

const held = (tree: string, more = {}, held_for = ['untested_change']) => ({
  result: { tree },
  verdict: { held_for },
  ...more,
});
const replaced = (tree: string) => held(tree, { replaced: true });

it.each([
  ['a first hold', [held('a')], true],
  ['a second', [replaced('a'), held('b')], true],
  ['a third', [replaced('a'), replaced('b'), held('c')], false],
  ['the same files again', [replaced('a'), held('a')], false],
  ['what only a person can settle', [held('a', {}, ['old_failures'])], false],
  ['that, and what the maker can', [held('a', {}, ['tests_changed', 'change_not_demonstrated'])], true],
  ['a test declared wrong', [held('a', { wrong_tests: [{}] }, ['tests_changed', 'change_not_demonstrated'])], false],
])('decides on %s', (_, claims, expected) => {
  const task = (type: string) =>
    ({ status: 'awaiting_approval', verification_steps: [{ type }], claims }) as unknown as Task;
  expect([isSentBack(task('test')), isSentBack(task('http'))]).toEqual([expected, false]);
});
