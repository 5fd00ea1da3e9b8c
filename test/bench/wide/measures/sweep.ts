import { deepEqual } from 'node:assert/strict';
import { show } from '../../figures';
import { count } from '../../system';
import { type Measure, PATIENT, timed } from '../measure';

export const sweep: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const watched = await count(countersign.sql, `countersign.tasks WHERE status = 'in_progress'`);
  const taken = await timed(countersign, 1, async () =>
    deepEqual((await countersign.admin.call('reconcile', {}, PATIENT)).skipped, []),
  );
  yield { what: `sweep over ${show(watched)} tasks in progress on a repository`, ...taken, atMost: 10_000 };
};
