import { setTimeout as sleep } from 'node:timers/promises';
import { sees, type Sight } from '@countersign/contracts/actor';
import { hasLabels, type Queue } from '@countersign/domain/queue';
import { Injectable } from '@nestjs/common';
import { Replica } from '../../log/replica';
import { Watchers, WHOLE_LOG } from '../../log/watchers';
import { Arrivals } from '../../store/tasks/queue';
import { Line, type Look } from './line';

/** However busy the log is, it is asked for arrivals no more often than this. */
const PAUSE_MS = 20;
/** How soon the watch ends after the last caller has left. */
const WATCH_SECONDS = 1;

interface Wish {
  sight: Sight;
  labels: string[];
}

/** The callers on this replica that wait for a task. One watch of the log serves them all, and an idle log costs no query. */
@Injectable()
export class WaitingRoom {
  private readonly lines = new Map<string, Wish & { line: Line }>();
  private readonly closing = new Set<AbortController>();
  private isWatching = false;

  constructor(
    private readonly replica: Replica,
    private readonly watchers: Watchers,
    private readonly store: Arrivals,
  ) {}

  /** Answers with nothing once the time is up, the caller has hung up, or the replica is stopping. */
  async wait<Found>(
    wish: Wish,
    seconds: number,
    hungUp: AbortSignal | undefined,
    look: () => Promise<Look<Found>>,
  ): Promise<Found | undefined> {
    const key = JSON.stringify([wish.sight, wish.labels.toSorted()]);
    const entry = this.lines.get(key) ?? { ...wish, line: new Line() };
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, seconds * 1000);
    if (hungUp?.aborted) end();
    hungUp?.addEventListener('abort', end);
    this.lines.set(key, entry);
    this.closing.add(ending);
    const waiting = entry.line.wait(look, ending.signal);
    if (!this.isWatching) void this.watch();
    try {
      return await waiting;
    } finally {
      clearTimeout(timer);
      this.closing.delete(ending);
      if (entry.line.isEmpty && this.lines.get(key) === entry) this.lines.delete(key);
    }
  }

  private async watch(): Promise<void> {
    this.isWatching = true;
    const { replica, watchers } = this;
    for (let seen = replica.head; this.lines.size > 0; await sleep(PAUSE_MS)) {
      const read = async (): Promise<Replica['head']> => replica.head;
      const head = await watchers.until(WHOLE_LOG, WATCH_SECONDS, read, ({ hash }) => hash !== seen.hash);
      if (watchers.draining) for (const ending of this.closing) ending.abort();
      if (head.hash !== seen.hash) this.announce(await this.arrivals(seen.position, head.position));
      seen = head;
    }
    this.isWatching = false;
  }

  /** It answers with nothing when they cannot be known: the database was restored, or does not answer. */
  private async arrivals(after: number, upTo: number): Promise<Queue[] | undefined> {
    return upTo > after ? this.store.between(after, upTo).catch(() => undefined) : undefined;
  }

  private announce(arrivals: Queue[] | undefined): void {
    for (const { sight, labels, line } of this.lines.values()) {
      const isWanted = (arrival: Queue): boolean => sees(sight, arrival.project) && hasLabels(arrival.labels, labels);
      if (arrivals?.some(isWanted) ?? true) line.arrive();
    }
  }
}
