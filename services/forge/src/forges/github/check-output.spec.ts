import type { Annotation } from '@countersign/client/annotations';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Check } from '../forge';
import { outputOf } from './check-output';

const output = (more: Partial<Check>) =>
  outputOf({ name: '', commit: '', state: 'failed', title: '', details: '', annotations: [], reference: '', ...more });
const note = (line: number, level: Annotation['level']): Annotation => ({
  path: 'a',
  line,
  level,
  code: 'gap',
  message: '',
});

it('cuts a long report between lines, and says so first', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', 'é', '€', '😀'), minLength: 20, maxLength: 40 }), (text) => {
      const line = `\`${text}\``;
      const { title, summary } = output({ title: line.repeat(20), details: `${line}\n`.repeat(3000) });
      const [first, , ...rest] = summary.split('\n');
      expect(first).toContain('left out');
      expect(new Set(rest)).toEqual(new Set([line]));
      expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(65_535);
      expect(Buffer.byteLength(title)).toBeLessThanOrEqual(255);
      expect(title.isWellFormed()).toBe(true);
    }),
    { seed: 1, numRuns: 5 },
  );
});

it('keeps the worst annotations, each once, and counts the rest', () => {
  const notices = Array.from({ length: 502 }, (_, at) => note(at + 1, 'notice'));
  const { summary, annotations } = output({
    details: 'No.',
    annotations: [...notices, note(9, 'failure'), note(9, 'failure')],
  });
  expect(summary).toBe('3 more notes on lines are left out.\n\nNo.');
  expect(annotations).toHaveLength(500);
  expect(annotations[0]).toEqual({
    path: 'a',
    start_line: 9,
    end_line: 9,
    annotation_level: 'failure',
    title: 'gap',
    message: 'gap',
  });
});
