import { log } from './log';

/** Does what is due about one item. Answers when to look again, in epoch milliseconds, or undefined for never. */
export type Job = (id: string) => Promise<number | undefined>;

const AFTER_FAILURE_MS = 2000;
/** `setTimeout` takes no more than 24 days, and looking early does no harm. */
const LONGEST_WAIT_MS = 86_400_000;

/** Runs a job for each item when it is due, a few at a time, urgent ones first, and never twice at once for one. */
export class Agenda {
  private readonly due = { urgent: new Set<string>(), ordinary: new Set<string>() };
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly running = new Map<string, { again: boolean; done: Promise<void> }>();
  private stopped = false;

  constructor(
    private readonly concurrency: number,
    private readonly job: Job,
    private readonly isUrgent: (id: string) => boolean,
  ) {}

  /** Makes the item due now. */
  add(id: string): void {
    clearTimeout(this.timers.get(id));
    this.timers.delete(id);
    const running = this.running.get(id);
    if (running) running.again = true;
    else if (!this.isUrgent(id)) this.due.ordinary.add(id);
    else {
      this.due.ordinary.delete(id);
      this.due.urgent.add(id);
    }
    this.fill();
  }

  /** Starts no more jobs, and waits for those under way. */
  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.running.values()].map(({ done }) => done));
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private fill(): void {
    for (const due of [this.due.urgent, this.due.ordinary]) {
      for (const id of due) {
        if (this.stopped || this.running.size >= this.concurrency) return;
        due.delete(id);
        this.running.set(id, { again: false, done: this.run(id) });
      }
    }
  }

  private async run(id: string): Promise<void> {
    const next = await this.job(id).catch((err: unknown) => {
      log.warn({ err, id }, 'a job failed, and will be tried again');
      return Date.now() + AFTER_FAILURE_MS;
    });
    const again = this.running.get(id)?.again;
    this.running.delete(id);
    if (again) return this.add(id);
    if (next !== undefined)
      this.timers.set(
        id,
        setTimeout(() => this.add(id), Math.min(Math.max(next - Date.now(), 0), LONGEST_WAIT_MS)),
      );
    this.fill();
  }
}
