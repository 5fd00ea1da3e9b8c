import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type Slot, Slots } from './slots';

/** A job that does as it is told, and says whether it believes that it has a slot. */
function enter(slots: Slots) {
  const stop = new AbortController();
  const job = { state: 'queued', slot: undefined as Slot | undefined, end: () => stop.abort(), hold };
  async function hold() {
    job.state = 'queued';
    await job.slot!.hold().then(
      () => (job.state = 'working'),
      () => {},
    );
  }
  const work = (slot: Slot) => {
    Object.assign(job, { slot, state: 'working' });
    return new Promise((_, reject) => stop.signal.addEventListener('abort', reject));
  };
  slots.use(stop.signal, () => {}, work).catch(() => (job.state = 'ended'));
  return job;
}

it('fills every slot that is wanted and no more, and bounds the jobs in hand, whatever they do', async () => {
  const moves = fc.array(fc.tuple(fc.constantFrom('enter', 'wait', 'hold', 'end'), fc.nat()), { minLength: 20 });
  const holds = fc.asyncProperty(fc.integer({ min: 1, max: 3 }), moves, async (size, script) => {
    const slots = new Slots(size);
    let jobs: ReturnType<typeof enter>[] = [];
    const count = (state: string) => jobs.filter((job) => job.state === state).length;
    for (const [move, at] of script) {
      const job = jobs[at % jobs.length];
      if (move === 'enter' || !job) jobs.push(enter(slots));
      else if (move === 'end') job.end();
      else if (job.state === 'queued') continue;
      else if (move === 'hold') void job.hold();
      else Object.assign(job, { state: 'waiting' }).slot!.release();
      await turn();
      jobs = jobs.filter(({ state }) => state !== 'ended');
      expect(count('working')).toBe(Math.min(size, count('working') + count('queued')));
      expect(slots.capacity).toBe(Math.min(size + count('waiting'), 8 * size));
    }
  });
  await fc.assert(holds, { seed: 15, numRuns: 50 });
});

it('lets an attempt that is due pass the limit, and the longer work after it wait for its turn', async () => {
  const slots = new Slots(1);
  const [patient, suite, later] = [enter(slots), enter(slots), enter(slots)];
  await turn();
  patient.slot!.release();
  patient.slot!.holdAtOnce();
  void patient.hold();
  await turn();
  expect([patient.state, suite.state, later.state]).toEqual(['queued', 'working', 'queued']);
  suite.end();
  await turn();
  expect([patient.state, later.state]).toEqual(['working', 'queued']);
});

it('takes no more jobs once eight wait for each slot', async () => {
  const slots = new Slots(1);
  for (let jobs = 0; jobs < 20 && jobs < slots.capacity; jobs++) {
    const job = enter(slots);
    await turn();
    job.slot!.release();
  }
  expect(slots.capacity).toBe(8);
});

it('lends the slots that are free, and takes back the last loan for a job that arrives', async () => {
  const slots = new Slots(3);
  const first = enter(slots);
  await turn();
  const takenBack: string[] = [];
  const borrow = (name: string) => first.slot!.borrow(() => takenBack.push(name));
  const loans = [borrow('early'), borrow('late'), borrow('too many')];
  expect(loans.map(Boolean)).toEqual([true, true, false]);

  const second = enter(slots);
  await turn();
  expect([second.state, takenBack]).toEqual(['working', ['late']]);
  expect(borrow('none')).toBeUndefined();
  loans[0]!();
  expect(borrow('again')).toBeDefined();
});

it('lends an idle slot only until a job wants it, even to borrow', async () => {
  const slots = new Slots(2);
  let takenBack = 0;
  expect(slots.lendIdle(() => takenBack++)).toBeDefined();
  const job = enter(slots);
  await turn();
  expect(takenBack).toBe(0);
  expect([Boolean(job.slot!.borrow(() => {})), takenBack, slots.lendIdle(() => {})]).toEqual([true, 1, undefined]);
});
