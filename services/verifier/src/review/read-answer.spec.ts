import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readAnswer } from './read-answer';

const CRITERIA = ['It adds.', 'It rounds.'];
const met = (number: number) => ({ number, status: 'met' });
const answer = (criteria: object[], review_id = 'abc') => JSON.stringify({ review_id, criteria }, null, 1);
const read = (message: string) => readAnswer(message, 'abc', CRITERIA);

describe('a reviewer’s answer', () => {
  it('is put in the order of the criteria, and names the gap', () => {
    expect(read(answer([{ number: 2, status: 'unmet', notes: 'It gives {1.5}.' }, met(1)]))).toEqual({
      criteria: [
        { criterion: 'It adds.', status: 'met' },
        { criterion: 'It rounds.', status: 'unmet', notes: 'It gives {1.5}.' },
      ],
      notes: 'It gives {1.5}.',
    });
  });

  it('is found after any prose', () => {
    const isFound = (prose: string) => read(`${prose}\n\`\`\`json\n${answer([met(1), met(2)])}\n\`\`\``) !== undefined;
    fc.assert(fc.property(fc.oneof(fc.string(), fc.json()), isFound), { seed: 5 });
  });

  it.each([
    ['prose alone', 'All criteria are met.'],
    ['a quote from the claim', answer([met(1), met(2)], 'guessed')],
    ['a missing criterion', answer([met(1)])],
    ['one criterion twice', answer([met(1), met(1)])],
    ['an unknown status', answer([met(1), { number: 2, status: 'STATUS' }])],
    [
      'a draft before an answer that was cut off',
      `${answer([met(1), met(2)])} No: {"review_id": "abc", "criteria": [{"num`,
    ],
    ['braces without end', '{"notes":'.repeat(100_000)],
  ])('is not read from %s', (_, message) => expect(read(message)).toBeUndefined());
});
