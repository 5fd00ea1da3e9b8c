import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Line, type Look } from './line';

/** A line in front of a count of tasks. A picky caller may have none of them. */
function scene() {
  const line = new Line();
  const state = { tasks: 0, looks: 0, served: [] as number[] };
  const callers: { picky: boolean; ending: AbortController; isWaiting: boolean }[] = [];
  function join(picky = false, delay = 0) {
    const caller = { picky, ending: new AbortController(), isWaiting: true };
    const index = callers.push(caller) - 1;
    const look = async (): Promise<Look<true>> => {
      state.looks++;
      const isFound = state.tasks > 0 && !picky;
      const outcome = isFound ? { found: true as const } : { passed_over: state.tasks > 0 };
      if (isFound) state.tasks--;
      if (isFound) state.served.push(index);
      for (let turn = 0; turn < delay; turn++) await Promise.resolve();
      return outcome;
    };
    void line.wait(look, caller.ending.signal).then(() => (caller.isWaiting = false));
  }
  function arrive(tasks: number) {
    state.tasks += tasks;
    line.arrive();
  }
  return { state, callers, join, arrive };
}

it('looks three times for one task, however many wait, and serves the longest waiting', async () => {
  const { state, join, arrive } = scene();
  for (let count = 0; count < 200; count++) join();
  await settle();
  state.looks = 0;
  arrive(1);
  await settle();
  expect(state).toEqual({ tasks: 0, looks: 3, served: [0] });
  arrive(150);
  await settle();
  expect(state.served).toEqual([...Array(151).keys()]);
});

it('never leaves a caller asleep beside a task that it could have', async () => {
  const move = fc.tuple(fc.constantFrom('join', 'picky', 'arrive', 'leave'), fc.nat(4), fc.nat(6));
  const holds = async (moves: [string, number, number][]) => {
    const { state, callers, join, arrive } = scene();
    for (const [kind, number, pause] of moves) {
      if (kind === 'arrive') arrive(number);
      else if (kind === 'leave') callers[number]?.ending.abort();
      else join(kind === 'picky', number);
      for (let turn = 0; turn < pause; turn++) await Promise.resolve();
    }
    await settle();
    expect(state.tasks > 0 && callers.some(({ picky, isWaiting }) => isWaiting && !picky)).toBe(false);
  };
  await fc.assert(fc.asyncProperty(fc.array(move, { maxLength: 20, size: 'max' }), holds), {
    seed: 2027,
    numRuns: 300,
  });
});
