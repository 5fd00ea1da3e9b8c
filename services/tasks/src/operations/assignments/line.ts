/** What one look at the queue came to. With `passed_over` it has tasks, though none for this caller. */
export type Look<Found> = { found: Found } | { passed_over: boolean };

interface Waiter {
  /** The count of arrivals when it last began to look. */
  seen: number;
  /** Set while it sleeps. */
  wake?: () => void;
}

/**
 * The callers that wait for the same kind of task, longest waiting first. An arrival wakes one of them, and each that finds
 * a task wakes two more. So one task costs three looks however many wait, and many tasks reach them all in a few rounds.
 */
export class Line {
  private readonly waiters = new Set<Waiter>();
  private arrivals = 0;

  get isEmpty(): boolean {
    return this.waiters.size === 0;
  }

  /** Says that there may be tasks that were not there before. */
  arrive(): void {
    this.arrivals++;
    this.wake(1);
  }

  /** Looks at once, and again whenever there may be something, until `ended`. */
  async wait<Found>(look: () => Promise<Look<Found>>, ended: AbortSignal): Promise<Found | undefined> {
    const waiter: Waiter = { seen: this.arrivals };
    const end = (): void => waiter.wake?.();
    ended.addEventListener('abort', end);
    this.waiters.add(waiter);
    // Whoever leaves without a task may have been woken for one, which is then the next one's.
    let toWake = 1;
    try {
      while (!ended.aborted) {
        waiter.seen = this.arrivals;
        const outcome = await look();
        if ('found' in outcome) {
          toWake = 2;
          return outcome.found;
        }
        if (outcome.passed_over) this.wake(1);
        // The queue was empty after those arrivals, so nobody need look for them any more.
        else for (const other of this.waiters) other.seen = Math.max(other.seen, waiter.seen);
        if (waiter.seen === this.arrivals && !ended.aborted) await new Promise<void>((wake) => (waiter.wake = wake));
      }
      return undefined;
    } finally {
      ended.removeEventListener('abort', end);
      this.waiters.delete(waiter);
      this.wake(toWake);
    }
  }

  private wake(count: number): void {
    for (const waiter of this.waiters) {
      if (!waiter.wake || waiter.seen === this.arrivals) continue;
      waiter.wake();
      waiter.wake = undefined;
      if (--count === 0) return;
    }
  }
}
