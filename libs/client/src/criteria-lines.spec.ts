import { ClaimedCriteria } from '@countersign/contracts/kind';
import { expect, it } from 'vitest';
import { readCriteriaLines } from './criteria-lines';

const tests = (...names: string[]) => [{ number: 2, tests: names }];
const unmet = (why: string) => [{ number: 2, unmet: why }];

it.each([
  ['Done.\r\nCriterion 2: adds, then rounds\r\n', tests('adds, then rounds')],
  ['Criterion 2: a\ncriterion 2: b\nCriterion 2: a', tests('a', 'b')],
  ['- **Criterion 2:** `a.py::test_a`, `b` (new)', tests('a.py::test_a', 'b')],
  ['1. **Criterion 2**: escapes `<`', tests('escapes `<`')],
  ['Criterion 2: unmet demand is queued', tests('unmet demand is queued')],
  ['Criterion 2 unmet: no key', unmet('no key')],
  ['* **Criterion 2 (unmet):** no key', unmet('no key')],
  ['Criterion 2: not met — no key', unmet('no key')],
  ['Criterion 2 is unmet.', unmet('No reason was given.')],
  ['Criterion 2: a\nCriterion 2 unmet: no key\nCriterion 2: b', unmet('no key')],
  ['Criterion 2:', undefined],
  ['Criterion 2 was the hard one: it took a while.', undefined],
  ['See Criterion 2: a', undefined],
  ['Criterion 0: a\nCriterion 4: b\nCriterion 21 unmet: c', undefined],
])('reads %j', (message, criteria) => expect(readCriteriaLines(message, 3).criteria).toEqual(criteria));

it('keeps from the gates only what is disclosed anyway', () => {
  const message = 'Done.\nCriterion 1: a stub\nCriterion 2 unmet: a stub\nCriterion 4 unmet: a stub';
  expect(readCriteriaLines(message, 3).rest).toBe('Done.\nCriterion 1: a stub\nCriterion 4 unmet: a stub');
});

it('reads no more than the schema takes', () => {
  const many = Array.from({ length: 200 }, (_, index) => `Criterion 1: test ${index}`);
  const { criteria } = readCriteriaLines([...many, `Criterion 2 unmet: ${'x'.repeat(20_000)}`].join('\n'), 2);
  expect(ClaimedCriteria.parse(criteria)).toHaveLength(2);
});
