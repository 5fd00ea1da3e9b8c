import { ReviewReport } from '@countersign/contracts/work-gate/report';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { alone, onTask, recordedContract } from './testing/examples';
import { reviewsOf } from './testing/inputs-of';

it('no review passes an empty request, alone or on a task', () => {
  for (const [review] of reviewsOf('')) {
    for (const facts of [alone, onTask({ contract: recordedContract })]) {
      expect(review({}, facts)).toMatchObject({ status: 'fail', inputs_present: false, evidence_present: false });
    }
  }
});

it.each([
  '',
  ' \n',
  '...',
  'x',
  'TBD',
  'n/a',
  'none',
  'asdf asdf',
  'aaaaaa',
  'Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor',
  'фыва йцукен',
  '\ufeffＴＢＤ\u200b',
  'foo bar',
  '123',
  '👍',
  'test',
])('no review passes %j in every field', (text) => {
  const passed = reviewsOf(text).filter(([review, input]) => review(input, alone).status !== 'fail');
  expect(passed.map(([review]) => review.name)).toEqual([]);
});

it('any text gets a well-formed report, and the same one twice', () => {
  const pieces = fc.constantFrom(
    'npm test',
    'failed',
    'not',
    '@0c',
    '**',
    '[',
    '(',
    '{a,',
    '\\',
    '../',
    '\n',
    ' ',
    'constructor',
  );
  const texts = fc.array(fc.oneof(pieces, fc.string({ unit: 'binary', maxLength: 4 }))).map((parts) => parts.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      for (const [review, input] of reviewsOf(text))
        expect(ReviewReport.parse(review(input, alone))).toEqual(review(input, alone));
    }),
    { seed: 7, numRuns: 50 },
  );
});
