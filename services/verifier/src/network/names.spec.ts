import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Names } from './names';

const query = (name: string, type = 1) =>
  Buffer.from([
    ...[7, 7, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0],
    ...name.split('.').flatMap((label) => [label.length, ...Buffer.from(label)]),
    ...[0, 0, type, 0, 1],
  ]);

it('gives each name one address of its own, in IPv4 only', () => {
  const names = new Names();
  const ask = (name: string) => names.answer(query(name))!.subarray(-4).join('.');
  expect(['a.test', 'b.test', 'A.test'].map(ask).map((address) => names.nameAt(address))).toEqual([
    'a.test',
    'b.test',
    'a.test',
  ]);
  for (const asked of [query('a.test', 28), query('a\r\nb.test')]) expect(names.answer(asked)!.readUInt16BE(6)).toBe(0);
});

it('answers any bytes or keeps silent, and never throws', () => {
  const names = new Names();
  const property = fc.property(fc.array(fc.oneof(fc.nat(3), fc.nat(255)), { size: 'medium' }), (bytes) => {
    expect(names.answer(Buffer.from(bytes))?.length ?? 0).toBeLessThanOrEqual(bytes.length + 16);
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});
