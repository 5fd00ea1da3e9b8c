import { SERVICES } from '@countersign/local/service';
import { startCountersign } from '../../countersign';
import { IN_FLIGHT } from '../../load';
import { runRound } from '../../round';
import type { Measure } from '../measure';

/** Over NATS, where the load is heaviest, and for long enough to fill the caches. */
export const memory: Measure = async function* ({ scaled }) {
  const load = { warmUp: 0, seconds: Math.max(3, scaled(20)), inFlight: IN_FLIGHT };
  const { memory_mb } = await runRound((scope) => startCountersign(scope, { door: 'nats' }), load);
  for (const name of SERVICES) {
    yield {
      what: `peak of ${name} in ${load.seconds} s of full load`,
      value: memory_mb[name]!,
      unit: 'MB',
      atMost: 250,
    };
  }
};
