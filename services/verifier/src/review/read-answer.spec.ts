import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readAnswer, readSecondAnswer } from './read-answer';

const ASKED = { id: 'abc', criteria: ['It adds.', 'It rounds.'] };
const met = (number: number) => ({ number, status: 'met' });
const answer = (criteria: object[], more: object = {}) =>
  JSON.stringify({ review_id: 'abc', criteria, ...more }, null, 1);
const clean = (text: string) => text.replaceAll('model-key', '[REDACTED]');
const read = (message: string) => readAnswer(message, ASKED, clean);
const TEST = { criterion: 1, command: 'node a.js' };
const withTests = (...counter_tests: object[]) => answer([met(1), met(2)], { counter_tests });

describe('a reviewer’s answer', () => {
  it('is put in the order of the criteria, and names the gap', () => {
    expect(read(answer([{ number: 2, status: 'unmet', notes: 'It gives {1.5}.' }, met(1)]))).toEqual({
      criteria: [
        { criterion: 'It adds.', status: 'met' },
        { criterion: 'It rounds.', status: 'unmet', notes: 'It gives {1.5}.' },
      ],
      notes: 'It gives {1.5}.',
      tests: [],
    });
  });

  it('is found after any prose', () => {
    const isFound = (prose: string) =>
      read(`${prose}\n\`\`\`json\n${answer([met(1), met(2)])}\n\`\`\``).criteria.length === 2;
    fc.assert(fc.property(fc.oneof(fc.string(), fc.json()), isFound), { seed: 5 });
  });

  it('has its tests cleaned of secrets, whatever JSON they quote', () => {
    const files = { './test/model-key.js': 'post({"notes": "model-key"})' };
    expect(read(withTests({ criterion: 2, command: 'KEY=model-key npm test', files })).tests).toEqual([
      {
        criterion: 2,
        command: 'KEY=[REDACTED] npm test',
        files: { 'test/[REDACTED].js': 'post({"notes": "[REDACTED]"})' },
      },
    ]);
  });

  it.each([
    ['prose alone', 'All criteria are met.', 'does not end with the JSON'],
    ['a quote from the claim', answer([met(1), met(2)], { review_id: 'guessed' }), '/review_id'],
    ['a missing criterion', answer([met(1)]), '/criteria: must have one entry for each number from 1 to 2'],
    ['one criterion twice', answer([met(1), met(1)]), '/criteria: must have one entry'],
    ['an unknown status', answer([met(1), { number: 2, status: 'STATUS' }]), '/criteria/1/status'],
    [
      'a draft before an answer that was cut off',
      `${answer([met(1), met(2)])} No: {"review_id": "abc", "criteria": [{"num`,
      'does not end with the JSON',
    ],
    ['braces without end', '{"notes":'.repeat(100_000), 'does not end with the JSON'],
    ['a test of no criterion', withTests({ ...TEST, criterion: 3 }), '/counter_tests/0/criterion: must be from 1 to 2'],
    ['a test with no command', withTests({ criterion: 1 }), '/counter_tests/0/command: is required'],
    ['too many tests', withTests(...Array(6).fill(TEST)), '/counter_tests: may hold 5 tests'],
    [
      'too large a test',
      withTests({ ...TEST, files: { a: 'é'.repeat(4000) } }),
      '/counter_tests/0: may hold 6144 bytes',
    ],
    ...['../a.js', '/etc/a', 'a/../.git/config', '.', 'test/', ''].map((path) => [
      `a test at ${JSON.stringify(path)}`,
      withTests({ ...TEST, files: { [path]: '' } }),
      'must be the relative path of a file inside the checkout',
    ]),
  ])('is not read from %s', (_, message, why) => expect(() => read(message!)).toThrow(why));
});

describe('its second answer', () => {
  const stand = { test: 'counter-1', decision: 'stand', notes: 'Use model-key.' };
  const second = (...decisions: object[]) =>
    readSecondAnswer(JSON.stringify({ review_id: 'abc', decisions }), ASKED, ['counter-1'], clean);

  it('may leave the criteria as they were', () =>
    expect(second(stand)).toEqual({ decisions: new Map([['counter-1', { stands: true, notes: 'Use [REDACTED].' }]]) }));

  it.each([
    ['no decision', [], '/decisions: must have one entry for counter-1'],
    ['two decisions', [stand, { ...stand, decision: 'withdraw' }], '/decisions: must have one entry for counter-1'],
    ['an unknown one', [{ ...stand, decision: 'DECISION' }], '/decisions/0/decision'],
  ])('is not read with %s', (_, decisions, why) => expect(() => second(...decisions)).toThrow(why));
});
