/** One lane's queue, as JetStream shows it. */
export interface Queue {
  /** Requests for work that are open now. */
  pulls: number;
  /** Claims that a worker took and has not finished, whether or not it still lives. */
  held: number;
  /** Claims ever handed out. */
  taken: number;
}

/** With claims held in every lane, a pool whose slots are all full looks like one that died at work. It gets longer. */
const PATIENCE_WHEN_FULL = 15;

/** Tells a busy pool from a dead one. A worker pulls on each lane in which it has room, however busy the other is. */
export class Vitals {
  private taken?: number;
  private quietSince?: number;

  constructor(private readonly patienceMs: number) {}

  observe(queues: Queue[], now: number): 'alive' | 'quiet' | 'down' {
    const taken = queues.reduce((sum, queue) => sum + queue.taken, 0);
    const alive = queues.some(({ pulls }) => pulls > 0) || taken > (this.taken ?? taken);
    this.taken = taken;
    this.quietSince = alive ? undefined : (this.quietSince ?? now);
    if (this.quietSince === undefined) return 'alive';
    const patience = this.patienceMs * (queues.every(({ held }) => held > 0) ? PATIENCE_WHEN_FULL : 1);
    return now - this.quietSince >= patience ? 'down' : 'quiet';
  }
}
