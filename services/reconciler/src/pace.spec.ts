import { expect, it } from 'vitest';
import { Pace } from './pace';

const restsAfter = (...sweeps: number[]) => {
  const pace = new Pace();
  return sweeps.map((ms) => pace.restAfter(ms));
};

it('does not rest longer after sweeps that waited for an outage', () => {
  expect(restsAfter(5, 5, 5, 3000, 900, 5)).toEqual([0, 0, 100, 100, 100, 100]);
});

it('rests twenty times as long as sweeps keep taking, up to a minute', () => {
  expect(restsAfter(500, 500, 500).at(-1)).toBe(10_000);
  expect(restsAfter(9000, 9000, 9000).at(-1)).toBe(60_000);
});
