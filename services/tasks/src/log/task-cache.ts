import { isOpen } from '@countersign/domain/guards';
import { LRUCache } from 'lru-cache';
import type { StoredTask } from '../store/projections';

/** Counted in characters of JSON; the objects take about three times as much. */
const CACHED_CHARACTERS = 3_000_000;

/** The open tasks in recent use. One that has ended stays only until the next batch, by when its waiters have read it. */
export class TaskCache {
  private readonly open = new LRUCache<string, StoredTask>({ maxSize: CACHED_CHARACTERS });
  private ended = new Map<string, StoredTask>();

  get(id: string): StoredTask | undefined {
    return this.open.get(id) ?? this.ended.get(id);
  }

  /** Takes in the tasks that a batch changed. */
  update(changed: StoredTask[]): void {
    this.ended = new Map();
    for (const stored of changed) {
      const { task, state } = stored;
      if (isOpen(task)) this.open.set(task.id, stored, { size: state.length });
      else {
        this.open.delete(task.id);
        this.ended.set(task.id, stored);
      }
    }
  }

  forget(ids: string[]): void {
    this.ended.clear();
    for (const id of ids) this.open.delete(id);
  }

  clear(): void {
    this.ended.clear();
    this.open.clear();
  }
}
