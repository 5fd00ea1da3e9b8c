import type { Task } from '@countersign/contracts/task';
import { expect, it } from 'vitest';
import { describeSendBack, isSentBack } from './send-back';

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

const UNPROVEN = ['criteria_unproven'];
const unproven = (more = {}, held_for = UNPROVEN) =>
  held('a', { result: { tree: 'a', disclosures: [{ code: 'criteria_unproven' }] }, ...more }, held_for);
const named = { criteria: [{ number: 1, tests: ['adds'] }] };
const unmet = (...numbers: number[]) => ({ criteria: numbers.map((number) => ({ number, unmet: 'No time.' })) });

it.each([
  ['a criterion without a witness', [unproven()], true],
  ['only one that is declared unmet', [unproven({ ...unmet(2), result: { tree: 'a', disclosures: [] } })], false],
  ['one of each', [unproven(unmet(2))], true],
  ['all declared unmet', [unproven(unmet(1, 2))], false],
  ['the same files and tests again', [unproven({ ...named, replaced: true }), unproven(named)], false],
  ['the same files with other tests', [unproven({ replaced: true }), unproven(named)], true],
  ['one that the assigner accepted', [unproven({}, ['flaky'])], false],
])('decides on %s', (_, claims, expected) => {
  const terms = { verification_steps: [{ type: 'test' }], acceptance_criteria: ['Adds', 'Rounds'] };
  const task = { status: 'awaiting_approval', ...terms, claims } as unknown as Task;
  expect([isSentBack(task), describeSendBack(task, 'stop', 'Like so.').includes('Like so.')]).toEqual([
    expected,
    expected,
  ]);
});
