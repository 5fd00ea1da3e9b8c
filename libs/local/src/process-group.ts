import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ServiceName } from './service';
import { type Running, type Supervised, supervise } from './supervise';

export type ProcessName = ServiceName | 'postgres' | 'nats';

/** Each stage still needs the later ones while it drains. */
const STOP_ORDER: ProcessName[][] = [
  ['verifier', 'reconciler', 'escalation', 'forge'],
  ['tasks'],
  ['postgres', 'nats'],
];

const LOG_BYTES = 32 << 20;

/** The processes of one `up`. */
export class ProcessGroup {
  private readonly members = new Map<ProcessName, Supervised<Running>>();

  constructor(
    private readonly logs: string,
    private readonly report: (message: string) => void,
  ) {}

  /** Starts a process, and starts it again whenever it dies. `start` is told the first one, to take over its port. */
  async keep<T extends Running>(name: ProcessName, start: (log: string, first?: T) => Promise<T>): Promise<T> {
    let first: T | undefined;
    const member = await supervise(name, () => start(this.logOf(name), first), this.report);
    this.members.set(name, member);
    return (first = member.current());
  }

  pid(name: ProcessName): number {
    const member = this.members.get(name);
    if (!member) throw new Error(`${name} has not been started.`);
    return member.current().pid;
  }

  async stop(): Promise<void> {
    for (const stage of STOP_ORDER) await Promise.all(stage.map((name) => this.members.get(name)?.stop()));
  }

  private logOf(name: ProcessName): string {
    const log = join(this.logs, `${name}.log`);
    if (existsSync(log) && statSync(log).size > LOG_BYTES) renameSync(log, `${log}.old`);
    return log;
  }
}
