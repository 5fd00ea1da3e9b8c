import { ClaimedCriteria } from '@countersign/contracts/kind';
import { expect, it } from 'vitest';
import { HOW_TO_SAY, readClaimLines } from './claim-lines';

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
])('reads %j', (message, criteria) => expect(readClaimLines(message, 3).fields.criteria).toEqual(criteria));

it('keeps from the gates only what is disclosed anyway', () => {
  const message = 'Done.\nCriterion 1: a stub\nCriterion 2 unmet: a stub\nCriterion 4 unmet: a stub';
  expect(readClaimLines(message, 3).rest).toBe('Done.\nCriterion 1: a stub\nCriterion 4 unmet: a stub');
});

it('reads no more than the schema takes', () => {
  const many = Array.from({ length: 200 }, (_, index) => `Criterion 1: test ${index}`);
  const { criteria } = readClaimLines([...many, `Criterion 2 unmet: ${'x'.repeat(20_000)}`].join('\n'), 2).fields;
  expect(ClaimedCriteria.parse(criteria)).toHaveLength(2);
});

it.each([
  ['I wrote the test.\r\nNot done yet: the fix.\r\n', 'the fix.'],
  ['- **Not done yet:** the fix', 'the fix'],
  ['_Not done yet: the fix_', 'the fix'],
  ['## Not done yet\n- the fix', '- the fix'],
  ['\uFEFFnot done yet.', 'No reason was given.'],
  ['BLOCKED: no key', 'no key'],
  ['```\ncode\n```\nNot done yet — the fix', 'the fix'],
  ['- Left:\n    - Not done yet: the fix', 'the fix'],
])('reads %j as not done', (message, reason) => expect(readClaimLines(message).notDone).toBe(reason));

it.each([
  ['counter-1 is wrong: Halves round up.', 'counter-1'],
  ['Done.\r\n- **Counter-10 is wrong:** Halves round up.', 'counter-10'],
  ['1. `counter-1` is wrong: Halves round up.', 'counter-1'],
  ['This test was wrong: `a.py::test_a: b`: Halves round up.', 'a.py::test_a: b'],
  ['**This test was wrong:** a.py::test_a: Halves round up.', 'a.py::test_a'],
  ['This test was wrong: "округляет" — Halves round up.', 'округляет'],
  ['The test `rounds` was wrong: Halves round up.', 'rounds'],
])('reads a wrong test from %j, and keeps the line from the gates', (message, test) => {
  const { fields, rest } = readClaimLines(message);
  expect(fields).toEqual({ wrong_tests: [{ test, reason: 'Halves round up.' }] });
  expect(rest).not.toContain('wrong');
});

it.each(['Only a refactor: one loop.', '**Only a refactor.**', '* only a refactor'])('reads %j', (message) =>
  expect(readClaimLines(message).fields).toEqual({ kind: 'refactor' }),
);

const LINES = ['Not done yet: a', 'Only a refactor: b', 'This test was wrong: `c`: d', 'Criterion 1 unmet: e', 'Done.'];

it.each([
  ...['> ', '"', '`', '    ', 'You wrote ', '- > '].map((mark) => LINES.map((line) => mark + line).join('\n')),
  ['```text', ...LINES, '```'].join('\r\n'),
  ['````', '```', ...LINES, '```', '````'].join('\n'),
  ['1. ~~~', ...LINES].join('\n'),
  ['<!--', ...LINES, '-->'].join('\n'),
  'Not done yet: nothing.\nOnly a refactor: no\nThis test was wrong: none',
  'Only a refactor would mend it.\nDone right, it is fast.',
  'counter-1 is wrong:\nI doubt that counter-1 is wrong: it passes now.',
])('reads nothing from %j', (message) =>
  expect(readClaimLines(message, 1)).toEqual({ isDone: false, fields: {}, rest: message.replaceAll('\r', '') }),
);

it('reads each line that agents are taught', () =>
  expect(readClaimLines(HOW_TO_SAY)).toMatchObject({
    notDone: expect.stringMatching(/^what is left/),
    fields: { kind: 'refactor', wrong_tests: [{ test: 'its name' }] },
  }));
