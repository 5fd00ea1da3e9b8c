import { deepEqual } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../../../../services/cli/src/prove/statistics';
import { show, showAll } from '../../figures';
import { count } from '../../system';
import { cpuMicroseconds } from '../../usage';
import { type Measure, PATIENT, timed } from '../measure';

export const sweep: Measure = async function* ({ scope, scaled, stored }) {
  const countersign = await stored.start(scope, 'board');
  const watched = await count(countersign.sql, `countersign.tasks WHERE status IN ('in_progress', 'blocked')`);
  const taken = await timed(countersign, 1, async () =>
    deepEqual((await countersign.admin.call('reconcile', {}, PATIENT)).skipped, []),
  );
  yield { what: `sweep over ${show(watched)} open tasks on a repository`, ...taken, atMost: 10_000 };

  const [seconds, before] = [Math.max(2, scaled(15)), cpuMicroseconds(countersign.processes)];
  await sleep(seconds * 1000);
  const shares = Object.fromEntries(
    Object.entries(cpuMicroseconds(countersign.processes)).map(([name, now]) => [
      name,
      (now - before[name]!) / seconds / 10_000,
    ]),
  );
  const value = sum(Object.values(shares));
  yield { what: 'all services with nothing to do on that board', value, unit: '% of a core', note: showAll(shares) };
};
