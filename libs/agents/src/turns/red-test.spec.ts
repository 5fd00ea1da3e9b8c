import { expect, it } from 'vitest';
import { isRedOnPurpose } from './red-test';

it.each([
  ['Write a failing unit test for the bug, and stop', 'Done.', true],
  ['Add a test for rounding that currently fails', 'Done.', true],
  ['Reproduce it', 'The new test fails, as expected.', true],
  ['Fix the failing test', 'I fixed the failing test.', false],
  ['The test currently fails', 'It passes.', false],
  ['Add a test that fails if the total is null', 'I added a test that fails without the check.', false],
])('takes tests for unfinished after %j and %j: %s', (prompt, message, isRed) => {
  expect(isRedOnPurpose(['test/total.js'], [prompt], message)).toBe(isRed);
  expect(isRedOnPurpose(['test/total.js', 'total.js'], [prompt], message)).toBe(false);
});
