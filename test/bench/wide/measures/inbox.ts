import { equal } from 'node:assert/strict';
import { show } from '../../figures';
import { count } from '../../system';
import { type Measure, timed } from '../measure';

const INBOXES = [
  ['planner-0', 'a manager', false, true],
  ['lead', 'the manager of managers', false, true],
  ['lead', 'the same, with all', true, true],
  ['admin', 'an admin, with all', true, true],
  ['auditor', 'a reviewer', false, true],
  ['builder-0', 'the busiest worker', false, false],
] as const;

export const inbox: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const notices = show(await count(countersign.sql, 'countersign.notices WHERE open'));
  for (const [name, whose, all, holds] of INBOXES) {
    const { token } = await countersign.admin.call('issue_token', { name });
    const client = await countersign.client(token!);
    const taken = await timed(countersign, 5, async () => {
      const { notices, approvals, reviews } = await client.call('get_inbox', { all });
      equal(notices.length + approvals.length + reviews.length > 0, holds);
    });
    yield { what: `inbox of ${whose}; ${notices} notices open`, ...taken, atMost: 100 };
  }
};
