import { equal } from 'node:assert/strict';
import { show } from '../../figures';
import { type Measure, PATIENT, timed } from '../measure';

/** A rebuild writes only what differs from the log, so one task in a hundred is damaged first. */
export const rebuild: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'history');
  const events = await countersign.head();
  const { rowCount } = await countersign.sql
    .query(`UPDATE countersign.tasks SET state = replace(state, 'health', 'wealth')
    WHERE id IN (SELECT id FROM (SELECT id, row_number() OVER () AS n FROM countersign.tasks) AS all_tasks WHERE n % 100 = 0)`);
  const { value, note } = await timed(countersign, 1, async () =>
    equal((await countersign.admin.call('rebuild_projections', {}, PATIENT)).repaired, rowCount),
  );
  const what = `rebuild from ${show(events)} events, repairing ${show(rowCount!)} tasks`;
  yield { what, value: (events * 1000) / value, unit: 'events/s', atLeast: 50_000, note };
};
