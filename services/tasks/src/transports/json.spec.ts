import { limits } from '@countersign/contracts/limits';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseJson } from './json';

const parsed = (value: unknown) => parseJson(Buffer.from(JSON.stringify(value)));

it('counts nothing inside a text as a value, however it is escaped', () => {
  const marks = ',[{'.repeat(limits.valuesPerCall);
  const escapes = fc.string({ unit: fc.constantFrom('"', '\\', ',', 'é') });
  fc.assert(
    fc.property(escapes, (text) => (parsed([text, text + marks]) as string[])[1] === text + marks),
    { seed: 1, numRuns: 20 },
  );
});

it('takes as many empty objects as a call may hold, and refuses a flood of them', () => {
  expect(parsed(Array(limits.valuesPerCall - 1).fill({}))).toHaveLength(limits.valuesPerCall - 1);
  expect(() => parsed(Array(limits.valuesPerCall + 1).fill({}))).toThrow('A call may hold at most');
});
