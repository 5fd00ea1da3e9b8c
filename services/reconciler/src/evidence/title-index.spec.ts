import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TitleIndex } from './title-index';

it('finds exactly the titles that comparing each would', () => {
  const title = fc.subarray(['fix', 'the', 'door', 'café', 'двери', 'green', 'roof', '42'], { minLength: 1 });
  fc.assert(
    fc.property(fc.array(title), title, (titles, asked) => {
      const index = new TitleIndex<string[]>();
      for (const words of titles) index.add(words.join(', ').toUpperCase(), words);
      const isSimilar = (words: string[]) =>
        words.filter((word) => asked.includes(word)).length / new Set([...words, ...asked]).size >= 0.6;
      expect(index.similarTo(asked.join(' ')).sort()).toEqual(titles.filter(isSimilar).sort());
    }),
    { seed: 3, numRuns: 300 },
  );
});
