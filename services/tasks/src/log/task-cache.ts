import type { Task } from '@countersign/contracts/task';
import { isOpen } from '@countersign/domain/guards';
import { LRUCache } from 'lru-cache';
import type { StoredTask } from '../store/projections';

/** Counted in characters of JSON; the objects take about three times as much. */
const CACHED_CHARACTERS = 3_000_000;

/** An escalated task waits for a person, so no command is likely to need it soon. */
const isUnderWay = (task: Task): boolean => isOpen(task) && task.status !== 'escalated';

/** The tasks under way that are in recent use. Any other stays only until the next batch, by when its waiters have read it. */
export class TaskCache {
  private readonly underWay = new LRUCache<string, StoredTask>({ maxSize: CACHED_CHARACTERS });
  private atRest = new Map<string, StoredTask>();

  get(id: string): StoredTask | undefined {
    return this.underWay.get(id) ?? this.atRest.get(id);
  }

  /** Takes in the tasks that a batch changed. */
  update(changed: StoredTask[]): void {
    this.atRest = new Map();
    for (const stored of changed) {
      const { task, state } = stored;
      if (isUnderWay(task)) this.underWay.set(task.id, stored, { size: state.length });
      else {
        this.underWay.delete(task.id);
        this.atRest.set(task.id, stored);
      }
    }
  }

  forget(ids: string[]): void {
    this.atRest.clear();
    for (const id of ids) this.underWay.delete(id);
  }

  clear(): void {
    this.atRest.clear();
    this.underWay.clear();
  }
}
