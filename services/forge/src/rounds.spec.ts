import { expect, it, onTestFinished, vi } from 'vitest';
import { RateLimited } from './forges/forge';
import { Rounds } from './rounds';

const DAY_MS = 86_400_000;

/** The first look is refused for that long. */
async function limitedFor(ms: number) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const look = vi.fn(async () => []).mockRejectedValueOnce(new RateLimited(Date.now() + ms));
  const rounds = new Rounds({ name: 'shop', look } as never, 60_000);
  rounds.add([1], true);
  await vi.advanceTimersByTimeAsync(0);
  return { rounds, look };
}

it.each([0, -DAY_MS, DAY_MS])('waits as long as a rate limit says, when the clock jumps by %d ms', async (jump) => {
  const { rounds, look } = await limitedFor(5000);
  vi.setSystemTime(Date.now() + jump);
  rounds.add([2], true);

  await vi.advanceTimersByTimeAsync(4999);
  expect(look.mock.calls).toEqual([[1]]);
  await vi.advanceTimersByTimeAsync(1);
  expect(look.mock.calls).toEqual([[1], [1], [2]]);
});

it('asks again after an hour, whatever time the forge named', async () => {
  const { look } = await limitedFor(DAY_MS);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(look).toHaveBeenCalledTimes(2);
});
