import { equal } from 'node:assert/strict';
import type { Input } from '@countersign/contracts/operations';
import { show } from '../../figures';
import { count } from '../../system';
import { callers } from '../callers';
import { type Figure, type Measure, timed } from '../measure';

const RUNS = 3;
export const LIST_MS = 100;

/** The hard ones are those whose matches are old, or few among many near misses. */
export const FILTERS: [Input<'list_tasks'>, finds: boolean][] = [
  [{}, true],
  [{ limit: 1000 }, true],
  [{ cursor: 1000 }, true],
  [{ status: 'verified' }, true],
  [{ status: 'escalated' }, true],
  [{ assignee: 'builder-0' }, true],
  [{ assignee: 'builder-199' }, true],
  [{ assignee: 'builder-0', status: 'blocked' }, true],
  [{ assigner: 'lead' }, true],
  [{ assigner: 'admin' }, false],
  [{ assigner: 'lead', assignee: 'builder-199' }, true],
  [{ assigner: 'planner-1', assignee: 'builder-0' }, false],
  [{ repository: 'shop' }, true],
  [{ repository: 'shop', assignee: 'builder-199' }, true],
  [{ repository: 'shop', status: 'verified' }, false],
  [{ landing: 'reverted' }, false],
  [{ landing: 'unlanded', repository: 'shop' }, false],
  [{ ready: true }, true],
  [{ ready: true, assignee: 'builder-0' }, true],
  [{ ready: true, repository: 'shop' }, false],
  [{ pool: 'default' }, true],
  [{ pool: 'gpu' }, true],
  [{ pool: 'unused' }, false],
  [{ pool: 'gpu', assignee: 'builder-1' }, false],
  [{ plan: 'migration' }, true],
  [{ plan: 'migration', assignee: 'builder-199' }, true],
  [{ plan: 'migration', status: 'verified' }, false],
  [{ plan: 'unused' }, false],
  [{ parent: 'unused' }, false],
];

/** Every filter through every door. They share the query, so only HTTP shows each. */
export const lists: Measure = async function* ({ scope, stored }) {
  const countersign = await stored.start(scope, 'board');
  const tasks = show(await count(countersign.sql, 'countersign.tasks'));
  for (const [door, callerWith] of Object.entries(callers(scope, countersign))) {
    const caller = await callerWith(countersign.tokens.assigner);
    const figures: Figure[] = [];
    for (const [filter, finds] of FILTERS) {
      const list = async () => equal((await caller.call('list_tasks', filter)).tasks.length > 0, finds);
      const taken = await timed(countersign, door === 'CLI' ? 1 : RUNS, list);
      figures.push({ what: JSON.stringify(filter), ...taken, atMost: door === 'CLI' ? 250 : LIST_MS });
    }
    if (door === 'HTTP') yield* figures;
    const [slowest, middle] = [0, FILTERS.length >> 1].map((at) => figures.toSorted((a, b) => b.value - a.value)[at]!);
    yield { ...middle!, what: `${door}: the median filter on ${tasks} tasks`, note: undefined };
    yield { ...slowest!, what: `${door}: the slowest`, note: slowest!.what };
  }
};
