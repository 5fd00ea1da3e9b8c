/** How many jobs a worker may have in hand for each slot. One that waits keeps its checkouts, so this bounds the disk. */
const JOBS_PER_SLOT = 8;

/** One job's right to work in sandboxes. */
export interface Slot {
  /** Waits for its turn, unless it has a slot and the worker is within its limit. */
  hold(): Promise<void>;
  /** Goes past the limit if it must, for a short attempt that is due now. */
  holdAtOnce(): void;
  release(): void;
  /** A further slot, if one is free. It is taken back as soon as a job wants it. Gives the means to return it. */
  borrow(onTakenBack: () => void): (() => void) | undefined;
}

interface Job {
  state: 'working' | 'queued' | 'waiting';
  resume?(): void;
}

/** The sandbox slots of a worker. A job gives its slot back while it only waits, and the oldest job gets the next. */
export class Slots {
  private readonly jobs = new Set<Job>();
  private readonly loans = new Set<{ takeBack(): void }>();
  private takeBackIdle?: () => void;

  constructor(private readonly size: number) {}

  /** How many jobs the worker should have in hand now. */
  get capacity(): number {
    return Math.min(this.size + this.count('waiting'), this.size * JOBS_PER_SLOT);
  }

  /** Runs `work` once it has a slot. `onQueued` hears whenever it has to wait for one. */
  async use<Result>(signal: AbortSignal, onQueued: () => void, work: (slot: Slot) => Promise<Result>): Promise<Result> {
    const job: Job = { state: 'queued' };
    const wake = (): void => job.resume?.();
    const slot: Slot = {
      hold: async () => {
        signal.throwIfAborted();
        if (job.state === 'working' && this.count('working') <= this.size) return;
        const turn = new Promise<void>((resolve) => (job.resume = resolve));
        if (this.move(job, 'queued') === 'queued') onQueued();
        await turn;
        signal.throwIfAborted();
      },
      holdAtOnce: () => void this.move(job, 'working'),
      release: () => void this.move(job, 'waiting'),
      borrow: (takeBack) => this.lend({ takeBack }),
    };
    this.jobs.add(job);
    signal.addEventListener('abort', wake);
    try {
      await slot.hold();
      return await work(slot);
    } finally {
      signal.removeEventListener('abort', wake);
      this.jobs.delete(job);
      slot.release();
    }
  }

  /** A free slot for work that nobody waits for. It is taken back as soon as a job wants it, even only to borrow. */
  lendIdle(onTakenBack: () => void): (() => void) | undefined {
    if (this.isFull) return undefined;
    this.takeBackIdle = onTakenBack;
    return () => (this.takeBackIdle = undefined);
  }

  private get isFull(): boolean {
    return this.count('working') + this.loans.size >= this.size;
  }

  private endIdleIfFull(): void {
    const { takeBackIdle } = this;
    if (!this.isFull) return;
    this.takeBackIdle = undefined;
    takeBackIdle?.();
  }

  private lend(loan: { takeBack(): void }): (() => void) | undefined {
    if (this.isFull) return undefined;
    this.loans.add(loan);
    this.endIdleIfFull();
    return () => void this.loans.delete(loan);
  }

  /** Answers with the job's state once every free slot has been handed out. */
  private move(job: Job, state: Job['state']): Job['state'] {
    job.state = state;
    let free = this.size - this.count('working');
    for (const next of this.jobs) {
      if (next.state !== 'queued' || free-- <= 0) continue;
      next.state = 'working';
      next.resume?.();
    }
    for (const loan of [...this.loans].slice(Math.max(0, this.size - this.count('working')))) {
      this.loans.delete(loan);
      loan.takeBack();
    }
    this.endIdleIfFull();
    return job.state;
  }

  private count(state: Job['state']): number {
    return [...this.jobs].filter((job) => job.state === state).length;
  }
}

/** Runs a job that has this many slots to itself. */
export const withSlots = <Result>(
  size: number,
  signal: AbortSignal,
  work: (slot: Slot) => Promise<Result>,
): Promise<Result> => new Slots(size).use(signal, () => {}, work);
