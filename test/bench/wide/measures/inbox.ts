import { ok } from 'node:assert/strict';
import { show } from '../../figures';
import { count } from '../../system';
import { type Measure, PATIENT, timed } from '../measure';

export const inbox: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const { admin, assigner, worker, sql } = countersign;
  const notices = show(await count(sql, 'countersign.notices WHERE open'));
  ok((await assigner.call('get_inbox', {})).notices.length > 0, 'The manager has heard of nothing.');
  for (const [whose, client, all] of [
    ['the manager', assigner, false],
    ['an admin, with all', admin, true],
    ['a worker', worker, false],
  ] as const) {
    const taken = await timed(countersign, 5, () => client.call('get_inbox', { all }, PATIENT));
    yield { what: `inbox of ${whose}; ${notices} notices open`, ...taken, atMost: 100 };
  }
};
