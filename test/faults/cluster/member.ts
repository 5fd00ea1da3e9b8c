import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Running } from '@countersign/local/supervise';

const START_MS = 90_000;

/** One process of the cluster. When it ends unasked it is started again, as a supervisor would, and that is counted. */
export class Member {
  readonly crashes: string[] = [];
  /** Set while a fault makes ending a fair answer, as a full disk does. */
  mayCrash = false;
  private running?: Running;
  private starting?: Promise<void>;

  constructor(
    readonly name: string,
    private readonly launch: () => Promise<Running>,
  ) {}

  start(): Promise<void> {
    if (this.running) return Promise.resolve();
    return (this.starting ??= this.launchUntilUp().finally(() => (this.starting = undefined)));
  }

  /** The process and its children: Postgres has one for each connection. */
  get pids(): number[] {
    if (!this.running) return [];
    const { pid } = this.running;
    const children = ifAlive(() => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')) ?? '';
    return [pid, ...children.split(' ').filter(Boolean).map(Number)];
  }

  async kill({ children = false } = {}): Promise<void> {
    await this.starting;
    const pids = this.pids.slice(0, children ? undefined : 1);
    const running = this.release();
    for (const pid of pids) ifAlive(() => process.kill(pid, 'SIGKILL'));
    await running?.exited;
  }

  async stop(): Promise<void> {
    await this.starting;
    await this.release()?.stop();
  }

  async pause(ms: number): Promise<void> {
    await this.start();
    const { pid } = this.running!;
    process.kill(pid, 'SIGSTOP');
    await sleep(ms);
    ifAlive(() => process.kill(pid, 'SIGCONT'));
  }

  private release(): Running | undefined {
    const { running } = this;
    this.running = undefined;
    return running;
  }

  private async launchUntilUp(): Promise<void> {
    const deadline = performance.now() + START_MS;
    while (!this.running) {
      try {
        this.running = await this.launch();
      } catch (error) {
        if (performance.now() > deadline) throw error;
        await sleep(250);
      }
    }
    const { running } = this;
    void running.exited.then((ending) => {
      if (this.running !== running) return;
      if (!this.mayCrash) this.crashes.push(`${this.name} ended by itself (${ending})`);
      this.release();
      return this.start();
    });
  }
}

function ifAlive<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch (error) {
    if (!['ESRCH', 'ENOENT'].includes((error as NodeJS.ErrnoException).code!)) throw error;
    return undefined;
  }
}
