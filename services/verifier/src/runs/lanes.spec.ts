import type { Run, RunRequest } from '@countersign/proof/runs';
import { expect, it } from 'vitest';
import { withSlots } from '../worker/slots';
import { Lanes } from './lanes';

const request = (key: string, rest: Partial<RunRequest> = {}) => ({ key, step: { named: {} }, ...rest }) as RunRequest;
const whole = request('whole', { alarm: { key: 'so far', units: [], expected: [] } });
const guess = request('guess', { ahead: true });

/** Only the run `quick` ends by itself. An alarm goes off once the other runs have started. */
const inLanes = (work: (lanes: Lanes<RunRequest>, stopped: string[]) => Promise<void>) =>
  withSlots(2, new AbortController().signal, async (slot) => {
    const stopped: string[] = [];
    const lanes = new Lanes<RunRequest>(slot, {
      placeOf: ({ key }) => key,
      make: ({ key, alarm }, signal, { tell }) =>
        new Promise((resolve) => {
          if (alarm) setImmediate(tell, {} as Run);
          if (key === 'quick') resolve({} as Run);
          signal.addEventListener('abort', () => (stopped.push(key), resolve({} as Run)));
        }),
    });
    await slot.hold();
    await work(lanes, stopped).finally(() => lanes.stop());
  });

it('answers with an alarm while its run goes on, and gives the slot of a dropped guess to what is then needed', () =>
  inLanes(async (lanes, stopped) => {
    expect([...(await lanes.advance([whole, guess])).keys()]).toEqual(['so far']);
    expect([...(await lanes.advance([request('quick'), whole])).keys()]).toEqual(['quick']);
    expect([stopped, lanes.has('whole')]).toEqual([['guess'], true]);
  }));

it('leaves a guess running that is still wanted', () =>
  inLanes(async (lanes, stopped) => {
    await lanes.advance([whole, guess, request('quick')]);
    expect([stopped, lanes.has('guess')]).toEqual([[], true]);
  }));
