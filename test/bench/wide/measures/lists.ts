import { equal } from 'node:assert/strict';
import type { Input } from '@countersign/contracts/operations';
import { show } from '../../figures';
import { count } from '../../system';
import { type Measure, PATIENT, timed } from '../measure';

/** The hard ones are those whose matches are old, or few among many near misses. */
const FILTERS: [Input<'list_tasks'>, finds: boolean][] = [
  [{}, true],
  [{ limit: 1000 }, true],
  [{ cursor: 1000 }, true],
  [{ status: 'verified' }, true],
  [{ status: 'escalated' }, true],
  [{ assignee: 'builder-7' }, true],
  [{ assignee: 'builder-7', status: 'verified' }, true],
  [{ assigner: 'lead' }, true],
  [{ repository: 'shop' }, true],
  [{ ready: true }, true],
  [{ ready: false }, true],
  [{ pool: 'default' }, true],
  [{ pool: 'unused' }, false],
  [{ plan: 'unused' }, false],
  [{ assigner: 'admin' }, false],
  [{ ready: true, status: 'verified' }, false],
  [{ ready: false, status: 'assigned' }, false],
  [{ repository: 'shop', assignee: 'lead' }, false],
];

export const lists: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const tasks = show(await count(countersign.sql, 'countersign.tasks'));
  for (const [filter, finds] of FILTERS) {
    const list = async () =>
      equal((await countersign.assigner.call('list_tasks', filter, PATIENT)).tasks.length > 0, finds);
    yield { what: `${JSON.stringify(filter)} of ${tasks} tasks`, ...(await timed(countersign, 5, list)), atMost: 50 };
  }
};
