import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '@countersign/runtime/log';

const MOST_PENDING = 8;
/** Starting a process stalls this one for milliseconds, so the report goes first. */
const HEAD_START_MS = 10;

/** Clearing up that no verdict need wait for. */
export class Chores {
  private readonly pending = new Set<Promise<unknown>>();

  /** Returns at once, unless so much is pending that checkouts could pile up and fill the disk. */
  async leave(work: () => Promise<unknown>): Promise<void> {
    const chore = sleep(HEAD_START_MS)
      .then(work)
      .catch((err: unknown) => log.error({ err }, 'could not clear up after a run'))
      .finally(() => this.pending.delete(chore));
    this.pending.add(chore);
    if (this.pending.size > MOST_PENDING) await chore;
  }

  async finish(): Promise<void> {
    await Promise.all(this.pending);
  }
}
