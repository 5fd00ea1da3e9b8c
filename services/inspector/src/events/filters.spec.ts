import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseSearch } from '../parts/typed-filters';
import { href, routeOf } from '../route';
import { timeRangeOf } from '../time-range';
import { FIELD_NAMES, filtersOf, paramsOf } from './filters';

it('takes filters out of a search, and leaves quoted ones as text', () => {
  expect(parseSearch('-actor:verifier:default slow "task:a b" task:a', FIELD_NAMES)).toEqual({
    filters: [
      { field: 'actor', value: 'verifier:default', exclude: true },
      { field: 'task', value: 'a', exclude: false },
    ],
    text: 'slow "task:a b"',
  });
});

it('gets any filter back from the URL that it was put in', () => {
  const filters = fc.record({
    field: fc.constantFrom(...FIELD_NAMES),
    value: fc.string({ unit: 'grapheme', minLength: 1 }),
    exclude: fc.boolean(),
  });
  fc.assert(
    fc.property(filters, (filter) => {
      expect(filtersOf(routeOf(href('/events', paramsOf([filter]))).params)).toEqual([filter]);
    }),
    { seed: 1 },
  );
});

it('makes a forward time range, or none, of anything in a URL', () => {
  const time = fc.oneof(
    fc.string(),
    fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
  );
  fc.assert(
    fc.property(time, time, (from, to) => {
      const range = timeRangeOf(new URLSearchParams({ from, to })).resolve();
      expect(range.from === undefined || range.from < range.to!).toBe(true);
    }),
    { seed: 1 },
  );
});
