import type { Task } from '@countersign/contracts/task';
import { inQueueOrder, isIn, type Queue } from '@countersign/domain/queue';
import type { Connections } from '../store/database';
import { readQueue } from '../store/tasks/queue';

const FIRST_LIMIT = 16;
const GROWTH = 4;

const keyOf = ({ project, labels }: Queue): string => [project, ...labels.toSorted()].join(' ');

/** As much of the front of each queue as one batch has needed. Its assignments share these reads. */
export class QueueFronts {
  private readonly fronts = new Map<string, { tasks: Task[]; limit: number }>();

  constructor(private readonly database: Connections) {}

  /** The front as the batch's changes leave it. Unless it is the whole queue, more may follow. */
  of(queue: Queue, changed: Map<string, Task>): { tasks: Task[]; isWhole: boolean } {
    const front = this.fronts.get(keyOf(queue));
    if (!front) return { tasks: [], isWhole: false };
    const last = front.tasks[front.limit - 1];
    // A changed task that sorts after the last one read could be behind others that are not read yet.
    const joined = [...changed.values()].filter(
      (task) => isIn(queue, task) && (!last || inQueueOrder(task, last) <= 0),
    );
    const tasks = [...front.tasks.filter(({ id }) => !changed.has(id)), ...joined].sort(inQueueOrder);
    return { tasks, isWhole: !last };
  }

  /** Reads further, and answers with all that is read of this queue. */
  async extend(queue: Queue): Promise<Task[]> {
    const known = this.fronts.get(keyOf(queue));
    const limit = known ? known.limit * GROWTH : FIRST_LIMIT;
    const tasks = await readQueue(this.database, queue, limit);
    this.fronts.set(keyOf(queue), { tasks, limit });
    return tasks;
  }
}
