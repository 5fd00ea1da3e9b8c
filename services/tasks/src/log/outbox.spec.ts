import { expect, it } from 'vitest';
import { Outbox } from './outbox';

const sealed = (from: number, to: number, text = 'text') =>
  Array.from({ length: to - from + 1 }, (_, index) => ({
    event: { position: from + index, type: 't' },
    text,
  })) as never;
const positions = (rows?: { position: number }[]) => rows?.map(({ position }) => position);

it('hands over what follows a position, once', () => {
  const outbox = new Outbox();
  outbox.add(sealed(5, 6));
  outbox.add(sealed(7, 8));
  expect(positions(outbox.take(5))).toEqual([6, 7, 8]);
  expect(outbox.take(5)).toBeUndefined();
});

it('hands over nothing across a gap, and keeps its events for when the relay has caught up', () => {
  const outbox = new Outbox();
  outbox.add(sealed(5, 6));
  expect(outbox.take(3)).toBeUndefined();
  expect(positions(outbox.take(4))).toEqual([5, 6]);
});

it('lets go of events that nobody takes', () => {
  const outbox = new Outbox();
  outbox.add(sealed(1, 20, 'x'.repeat(60_000)));
  outbox.add(sealed(21, 21));
  expect(outbox.take(0)).toBeUndefined();
  expect(positions(outbox.take(20))).toEqual([21]);
});
