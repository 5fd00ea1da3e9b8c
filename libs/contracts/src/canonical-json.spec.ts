import reference from 'canonicalize';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { canonicalJson } from './canonical-json';

it('writes what the reference implementation of RFC 8785 writes', () => {
  const key = fc.oneof(fc.string({ unit: 'binary' }), fc.nat(20).map(String));
  const value = fc.option(fc.jsonValue({ stringUnit: 'binary' }), { nil: undefined });
  const same = (object: object) => void expect(canonicalJson(object)).toBe(reference(object));
  fc.assert(fc.property(fc.dictionary(key, value), same), { seed: 8785, numRuns: 1000 });
  same(Object.fromEntries(Array.from({ length: 500 }, (_, index) => [index * 7, index])));
});
