import type { Task } from '@countersign/contracts/task';
import { inQueueOrder, isIn } from '@countersign/domain/queue';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Connections, Statement } from '../store/database';
import { QueueFronts } from './queue-fronts';

const queue = { project: 'default', labels: [] };
const status = fc.constantFrom('pending', 'pending', 'in_progress');
const entry = fc.record({ priority: fc.nat(3), stored: status, now: fc.option(status, { freq: 2 }) });
const queued = (tasks: Task[]) => tasks.filter((task) => isIn(queue, task)).sort(inQueueOrder);

it('gives the true front of a queue that a batch has changed, however little of it is read', async () => {
  const holds = async (entries: { priority: number; stored: string; now: string | null }[]) => {
    const taskAt = (position: number, status: string) =>
      ({
        id: `${position}`,
        project: 'default',
        position,
        status,
        priority: entries[position]!.priority,
        waiting_on: [],
      }) as unknown as Task;
    const stored = queued(entries.map(({ stored }, at) => taskAt(at, stored)));
    const changed = new Map(entries.flatMap(({ now }, at) => (now ? [[`${at}`, taskAt(at, now)] as const] : [])));
    const truth = queued(entries.map(({ stored, now }, at) => taskAt(at, now ?? stored)));
    const query = async ({ values }: Statement) =>
      stored.slice(0, values!.at(-1) as number).map((task) => ({ state: JSON.stringify(task) }));
    const fronts = new QueueFronts({ query } as unknown as Connections);
    for (let isWhole = false; !isWhole; await fronts.extend(queue)) {
      const front = fronts.of(queue, changed);
      ({ isWhole } = front);
      expect(front.tasks).toEqual(isWhole ? truth : truth.slice(0, front.tasks.length));
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(entry, { maxLength: 60, size: 'max' }), holds), {
    seed: 2027,
    numRuns: 60,
  });
});
