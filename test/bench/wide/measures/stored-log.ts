import { median, sum } from '../../../../services/cli/src/prove/statistics';
import { type Countersign, startCountersign } from '../../countersign';
import { show } from '../../figures';
import { IN_FLIGHT, lifecycle, throughput } from '../../load';
import { startCheckServer } from '../../node-server';
import { type Scope, scoped } from '../../scope';
import type { Measure } from '../measure';

const LOAD = { warmUp: 4, seconds: 5, inFlight: IN_FLIGHT };

export const storedLog: Measure = async function* ({ scope, stored }) {
  const { url } = await startCheckServer(scope);
  const round = (start: (scope: Scope) => Promise<Countersign>) =>
    scoped(async (inner) => {
      const countersign = await start(inner);
      const events = await countersign.head();
      const { perSecond, cpuMicroseconds } = await throughput(
        () => lifecycle(countersign, url),
        countersign.processes,
        LOAD,
      );
      return { events, perSecond, cpu: sum(Object.values(cpuMicroseconds)) };
    });
  const onHistory = (inner: Scope) => stored.start(inner, 'history');

  // In this order, a machine that slows down favours neither.
  const full = [await round(onHistory)];
  const empty = [await round(startCountersign), await round(startCountersign)];
  full.push(await round(onHistory));

  const rate = (rounds: typeof full) => median(rounds.map(({ perSecond }) => perSecond));
  const cpu = (rounds: typeof full) => show(median(rounds.map((each) => each.cpu)));
  yield {
    what: `throughput on ${show(full[0]!.events)} events, of an empty log's`,
    value: (100 * rate(full)) / rate(empty),
    unit: '%',
    atLeast: 90,
    note: `${show(rate(full))} against ${show(rate(empty))} a second; CPU ${cpu(full)} against ${cpu(empty)} µs`,
  };
};
