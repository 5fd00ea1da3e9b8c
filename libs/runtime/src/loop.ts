import { Counter } from 'prom-client';
import { log } from './log';

const failures = new Counter({
  name: 'countersign_loop_failures_total',
  help: 'Passes of a background loop that threw.',
  labelNames: ['loop'],
});

/** Repeats a pass with a pause between. Passes never overlap, and one that throws is logged and tried again. */
export class Loop {
  private readonly stopping = new AbortController();
  private running?: Promise<void>;
  private nudged = false;
  private wake?: () => void;

  constructor(
    private readonly name: string,
    private readonly pauseMs: number,
    private readonly pass: (stopping: AbortSignal) => Promise<unknown>,
  ) {}

  start(): void {
    this.running ??= this.run();
  }

  /** Cuts the pause short. */
  nudge(): void {
    this.nudged = true;
    this.wake?.();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake?.();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      this.nudged = false;
      try {
        await this.pass(signal);
      } catch (err) {
        if (signal.aborted) return;
        failures.inc({ loop: this.name });
        log.warn({ err, loop: this.name }, 'a pass failed');
        this.nudged = false;
      }
      if (!this.nudged && !signal.aborted) await this.pause();
    }
  }

  private pause(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.pauseMs);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
