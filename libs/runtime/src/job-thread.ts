import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Problem } from '@countersign/contracts/problem';

/** A thread that answers jobs in turn, so that they never hold up the event loop. It gives its memory back when idle. */
export class JobThread<Job, Answer> {
  private thread?: Worker;
  private turn: Promise<unknown> = Promise.resolve();
  private idle?: NodeJS.Timeout;
  private keepers = 0;

  constructor(
    /** The name of an `x.thread.ts` that answers each message with one. */
    private readonly name: string,
    private readonly deadlineSeconds: number,
    private readonly idleSeconds = 30,
  ) {}

  /** A job that fails, or whose `signal` fires, ends the thread, and the next job starts another. */
  run(job: Job, signal?: AbortSignal): Promise<Answer> {
    const answer = this.turn.then(() => this.ask(job, signal));
    this.turn = answer.catch(() => this.stop());
    return answer;
  }

  /** Starts the thread, and keeps it with all that it remembers for as long as `work` goes on. */
  async keptFor<Result>(work: () => Promise<Result>): Promise<Result> {
    this.keepers++;
    this.start();
    try {
      return await work();
    } finally {
      this.keepers--;
      this.stopWhenIdle();
    }
  }

  private async ask(job: Job, own?: AbortSignal): Promise<Answer> {
    const thread = this.start();
    thread.postMessage(job);
    const deadline = AbortSignal.timeout(this.deadlineSeconds * 1000);
    const signal = own ? AbortSignal.any([own, deadline]) : deadline;
    const [answer] = await once(thread, 'message', { signal }).catch((error: unknown) => {
      throw deadline.aborted
        ? new Problem('E_TOO_LARGE', `Reading this took over ${this.deadlineSeconds} seconds. Send less text.`)
        : error;
    });
    this.stopWhenIdle();
    return answer as Answer;
  }

  private start(): Worker {
    clearTimeout(this.idle);
    // An error between jobs, as for want of memory, would otherwise end the process.
    return (this.thread ??= new Worker(new URL(`./${this.name}.thread.js`, import.meta.url)).on('error', () =>
      this.stop(),
    ));
  }

  private stopWhenIdle(): void {
    if (this.keepers === 0) this.idle = setTimeout(() => this.stop(), this.idleSeconds * 1000);
  }

  private stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
