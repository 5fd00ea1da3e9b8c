import type { Dispatch, Voiding } from '@countersign/contracts/run';
import { subjects } from '@countersign/contracts/subjects';
import type { NatsConnection } from '@nats-io/transport-node';
import { LRUCache } from 'lru-cache';

type Run = Pick<Dispatch, 'task_id' | 'claim' | 'run' | 'recheck'>;

const REMEMBERED_TASKS = 10_000;

export class RunVoided extends Error {
  override message = 'The task was cancelled, its claim was withdrawn, or another run took the place of this one.';
}

const precedes = (one: Run, other: Run): boolean =>
  one.claim < other.claim || (one.claim === other.claim && one.run < other.run);

/**
 * Ends the runs whose results can no longer count, also those that were still queued when their task moved on.
 * A message that is missed costs only time, and one that is heard twice voids nothing new.
 */
export class VoidRuns {
  /** By task, the run that all earlier ones have given way to. */
  private readonly latest = new LRUCache<string, Run>({ max: REMEMBERED_TASKS });
  private readonly running = new Map<Run, AbortController>();

  constructor(nats: NatsConnection, pool: string) {
    nats.subscribe(subjects.voided(pool), {
      callback: (error, message) => void (error || this.hear(message.json<Voiding>())),
    });
  }

  /** Gives `work` a signal that fires with `stop` or once the run is void. Whatever it finds then, it throws RunVoided. */
  async watch<T>(run: Run, stop: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.isVoid(run)) throw new RunVoided();
    stop.throwIfAborted();
    const own = new AbortController();
    stop.addEventListener('abort', () => own.abort(), { signal: own.signal });
    this.running.set(run, own);
    try {
      return await work(own.signal).finally(() => own.signal.throwIfAborted());
    } finally {
      this.running.delete(run);
      own.abort();
    }
  }

  private isVoid(run: Run): boolean {
    const latest = this.latest.get(run.task_id);
    return latest !== undefined && !run.recheck && precedes(run, latest);
  }

  private hear({ task_id, claim = Infinity, run = Infinity }: Voiding): void {
    // The last word counts, since a restored log may have taken back an earlier one.
    this.latest.set(task_id, { task_id, claim, run });
    for (const [each, own] of this.running) if (this.isVoid(each)) own.abort(new RunVoided());
  }
}
