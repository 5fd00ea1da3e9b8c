import { expect, it } from 'vitest';
import { Slots } from './slots';

function occupy(slots: Slots, claims: number) {
  const finish: (() => void)[] = [];
  const runs = Array.from({ length: claims }, () =>
    slots.withSandbox(() => new Promise<void>((end) => finish.push(end))),
  );
  return { finish, runs };
}

it('runs no more than it has sandboxes, and the next when one ends', async () => {
  const slots = new Slots(2, 100);
  const { finish, runs } = occupy(slots, 3);
  expect([finish.length, slots.running, slots.waiting]).toEqual([2, 2, 1]);
  finish[0]!();
  await runs[0];
  expect([finish.length, slots.running, slots.waiting]).toEqual([3, 2, 0]);
});

it('pulls more at a time only while claims need no sandbox', () => {
  const slots = new Slots(2, 100);
  const afterLight = (claims: number, handling = 0) => {
    for (let each = 0; each < claims; each++) slots.passLight();
    return slots.room(handling);
  };
  expect([afterLight(0), afterLight(20), afterLight(80, 92), afterLight(1, 102)]).toEqual([2, 40, 10, 0]);
  occupy(slots, 1);
  expect(afterLight(20)).toBe(1);
});

it('looks further past waiting claims the longer its sandboxes are stuck, up to a bound', () => {
  const slots = new Slots(1, 100);
  occupy(slots, 1);
  const stuckFor = (ms: number) => slots.room(slots.running + slots.waiting, started + ms);
  const started = performance.now();
  expect(stuckFor(0)).toBe(1);
  occupy(slots, 8);
  expect([stuckFor(0), stuckFor(10_000)]).toEqual([0, 1]);
  occupy(slots, 8);
  expect(stuckFor(1e9)).toBe(0);
});
