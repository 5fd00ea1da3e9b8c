import { expect, it } from 'vitest';
import { type Queue, Vitals } from './vitals';

const lane = (queue: Partial<Queue> = {}) => ({ pulls: 0, held: 0, taken: 7, ...queue });
const [idle, pulling, full] = [lane(), lane({ pulls: 1 }), lane({ held: 4 })];

it.each([
  ['nobody pulls', [idle, idle], [idle, idle], 100, 'down'],
  ['it has only just gone quiet', [idle, idle], [idle, idle], 99, 'quiet'],
  ['it was between two pulls', [pulling, idle], [idle, idle], 1000, 'quiet'],
  ['its sandboxes are all busy', [full, pulling], [full, pulling], 9999, 'alive'],
  ['it died with claims in hand', [full, idle], [full, idle], 100, 'down'],
  ['every slot is busy, and claims move', [full, full], [full, lane({ held: 4, taken: 8 })], 9999, 'alive'],
  ['every slot is busy with a long run', [full, full], [full, full], 1000, 'quiet'],
  ['every slot has been held for very long', [full, full], [full, full], 1500, 'down'],
])('when %s', (_, before, after, later, state) => {
  const vitals = new Vitals(100);
  vitals.observe(before, 0);
  expect(vitals.observe(after, later)).toBe(state);
});
