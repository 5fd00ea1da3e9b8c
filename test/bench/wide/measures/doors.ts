import { equal, ok } from 'node:assert/strict';
import { startCountersign } from '../../countersign';
import { healthTask, lifecycle } from '../../load';
import { startCheckServer } from '../../node-server';
import { callers } from '../callers';
import { type Measure, timed } from '../measure';

/** Enough for a full page, and to warm the services up. */
const TASKS_BEFORE = 200;

export const doors: Measure = async function* ({ scope }) {
  const [countersign, checks] = [await startCountersign(scope), await startCheckServer(scope)];
  for (let made = 0; made < TASKS_BEFORE; made++) await lifecycle(countersign, checks.url);

  for (const [door, callerWith] of Object.entries(callers(scope, countersign))) {
    const [lead, builder] = [
      await callerWith(countersign.tokens.assigner),
      await callerWith(countersign.tokens.worker),
    ];
    const [runs, atMost] = door === 'CLI' ? [5, 150] : [41, 20];
    const ids: string[] = [];
    const calls: Record<string, (run: number) => Promise<unknown>> = {
      create: async () => ids.push((await lead.call('create_task', healthTask(checks.url))).id),
      'claim to verdict': async (run) =>
        equal(
          (await builder.call('claim_done', { task_id: ids[run]!, summary: 'Restarted it.', wait: 30 })).status,
          'verified',
        ),
      get: async (run) => equal((await lead.call('get_task', { task_id: ids[run]! })).status, 'verified'),
      list: async () => ok((await lead.call('list_tasks', {})).tasks.length > 0),
    };
    for (const [name, call] of Object.entries(calls)) {
      yield { what: `${door}: ${name}`, ...(await timed(countersign, runs, call)), atMost };
    }
  }
};
