import { show } from '../../figures';
import { count } from '../../system';
import { type Measure, PATIENT, timed } from '../measure';

export const report: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const claims = show(await count(countersign.sql, 'countersign.claims'));
  for (const days of [1, 30]) {
    const taken = await timed(countersign, 3, () => countersign.admin.call('get_report', { days }, PATIENT));
    yield { what: `report with days=${days}, ${claims} claims stored`, ...taken, atMost: 1000 };
  }
};
