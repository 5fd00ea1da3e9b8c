import { ok } from 'node:assert/strict';
import { show } from '../../figures';
import { memoryMegabytes } from '../../usage';
import { type Measure, PATIENT, timed } from '../measure';

export const audit: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'history');
  const events = await countersign.head();
  const peak = () => memoryMegabytes(countersign.processes).tasks!;
  const before = peak();
  for (const [what, projections] of [
    ['the chain alone', false],
    ['with projections', true],
  ] as const) {
    const { value, note } = await timed(countersign, 1, async () => {
      const found = await countersign.admin.call('verify_audit', { projections }, PATIENT);
      ok(found.ok && found.checked >= events, JSON.stringify(found));
    });
    yield {
      what: `audit of ${show(events)} events, ${what}`,
      value: (events * 1000) / value,
      unit: 'events/s',
      atLeast: 100_000,
      note,
    };
  }
  yield { what: 'peak memory of tasks', value: peak(), unit: 'MB', atMost: 250, note: `${show(before)} MB before` };
};
