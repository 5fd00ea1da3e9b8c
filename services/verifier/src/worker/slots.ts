/** The most claims that wait inside one worker, where no other worker can take them. */
const MOST_WAITING = 16;
const LOOK_FURTHER_MS = 500;

/**
 * Decides how many claims to pull, and makes those that need a sandbox take turns. A pool has one queue, and a claim's
 * kind shows only once it is pulled. So the worker pulls in large batches only while all it gets is HTTP-only, and
 * looks past waiting claims only as far as its sandboxes have been stuck, which leaves the rest to other workers.
 */
export class Slots {
  running = 0;
  private readonly queue: (() => void)[] = [];
  private lastStart = 0;
  private sinceLastPull = { light: 0, sandboxed: 0 };

  constructor(
    private readonly sandboxes: number,
    private readonly httpClaims: number,
  ) {}

  get waiting(): number {
    return this.queue.length;
  }

  /** How many claims to pull now, when `handling` are in the worker in all. */
  room(handling: number, now = performance.now()): number {
    const free = this.sandboxes - this.running;
    const mayWait = Math.min(MOST_WAITING, 1 + (now - this.lastStart) / LOOK_FURTHER_MS);
    const total = this.httpClaims + this.sandboxes + this.waiting - handling;
    if (total <= 0 || (free === 0 && this.waiting + 1 > mayWait)) return 0;
    const { light, sandboxed } = this.sinceLastPull;
    this.sinceLastPull = { light: 0, sandboxed: 0 };
    return Math.min(total, Math.max(1, free, sandboxed === 0 ? 2 * light : 0));
  }

  /** Notes a claim that needs no sandbox. */
  passLight(): void {
    this.sinceLastPull.light++;
  }

  async withSandbox<T>(work: () => Promise<T>): Promise<T> {
    this.sinceLastPull.sandboxed++;
    if (this.running < this.sandboxes) this.running++;
    else await new Promise<void>((resolve) => this.queue.push(resolve));
    this.lastStart = performance.now();
    try {
      return await work();
    } finally {
      const next = this.queue.shift();
      if (next) next();
      else this.running--;
    }
  }
}
