import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Problem } from '@countersign/contracts/problem';

const IDLE_MS = 30_000;

/** A thread that answers jobs in turn, so that they never hold up the log. It gives its memory back when idle. */
export class JobThread<Job, Answer> {
  private thread?: Worker;
  private turn: Promise<unknown> = Promise.resolve();
  private idle?: NodeJS.Timeout;

  constructor(
    /** The name of an `x.thread.ts` that answers each message with one. */
    private readonly name: string,
    private readonly deadlineSeconds: number,
  ) {}

  run(job: Job): Promise<Answer> {
    const answer = this.turn.then(() => this.ask(job));
    this.turn = answer.catch(() => this.stop());
    return answer;
  }

  private async ask(job: Job): Promise<Answer> {
    clearTimeout(this.idle);
    this.thread ??= new Worker(new URL(`./${this.name}.thread.js`, import.meta.url));
    this.thread.postMessage(job);
    const signal = AbortSignal.timeout(this.deadlineSeconds * 1000);
    const [answer] = await once(this.thread, 'message', { signal }).catch((error: unknown) => {
      throw signal.aborted
        ? new Problem('E_TOO_LARGE', `Reading this took over ${this.deadlineSeconds} seconds. Send less text.`)
        : error;
    });
    this.idle = setTimeout(() => this.stop(), IDLE_MS);
    return answer as Answer;
  }

  private stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
