import { Injectable, type OnModuleDestroy } from '@nestjs/common';

/** Stands for every event, whichever task it is about. */
export const WHOLE_LOG = '*';

/** Wakes those who wait for a task, or the log, to change. */
@Injectable()
export class Watchers implements OnModuleDestroy {
  private readonly listeners = new Map<string, Set<() => void>>();
  private waits = 0;
  private closing = false;

  get anyoneWaits(): boolean {
    return this.waits > 0;
  }

  get draining(): boolean {
    return this.closing;
  }

  /** Answers with the function that stops listening. */
  listen(topic: string, listener: () => void): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  /** Reads, and reads again on each change, until `done` or the time is up. A change during a read is not missed. */
  async until<Value>(
    topic: string,
    seconds: number,
    read: () => Promise<Value>,
    done: (value: Value) => boolean,
  ): Promise<Value> {
    if (seconds === 0) return read();
    let changed: boolean;
    let expired = false;
    let resume: (() => void) | undefined;
    const wake = (): void => {
      changed = true;
      resume?.();
    };
    const stop = this.listen(topic, wake);
    const timer = setTimeout(() => {
      expired = true;
      wake();
    }, seconds * 1000);
    this.waits++;
    try {
      for (;;) {
        changed = false;
        const value = await read();
        if (done(value) || expired || this.closing) return value;
        if (!changed) await new Promise<void>((resolve) => (resume = resolve));
      }
    } finally {
      this.waits--;
      clearTimeout(timer);
      stop();
    }
  }

  wake(taskIds: string[]): void {
    for (const topic of [...taskIds, WHOLE_LOG]) this.listeners.get(topic)?.forEach((listener) => listener());
  }

  wakeAll(): void {
    this.wake([...this.listeners.keys()]);
  }

  onModuleDestroy(): void {
    this.closing = true;
    this.wakeAll();
  }
}
