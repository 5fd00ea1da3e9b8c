import { Agenda } from '@countersign/runtime/agenda';
import { log } from '@countersign/runtime/log';
import type { FollowedRepository, Part } from './followed-repository';
import { RateLimited } from './forges/forge';
import { failingLooks } from './metrics';

/** For each repository. Forges punish many calls at once. */
const LOOKS_AT_ONCE = 4;
const FIRST_PAUSE_MS = 1000;
/** A forge may name the end of its limit by a clock that differs from ours, and counts calls by the hour at most. */
const LONGEST_LIMIT_MS = 3_600_000;

/** Looks at each part of one repository when there is a reason to, and goes on trying whatever fails. */
export class Rounds {
  private readonly agenda = new Agenda(
    LOOKS_AT_ONCE,
    (id) => this.look(id),
    (id) => this.urgent.has(id),
  );
  private readonly urgent = new Set<string>();
  private readonly failures = new Map<string, number>();
  /** By the monotonic clock, so that setting the time back prolongs no pause. */
  private pausedUntil = 0;

  constructor(
    readonly repository: FollowedRepository,
    private readonly everyMs: number,
  ) {}

  /** Someone waits for what is urgent, so it goes before what is only looked at in case a webhook was lost. */
  add(parts: Part[], isUrgent: boolean): void {
    for (const id of parts.map(String)) {
      if (isUrgent) this.urgent.add(id);
      this.agenda.add(id);
    }
  }

  stop(): Promise<void> {
    return this.agenda.stop();
  }

  private async look(id: string): Promise<number | undefined> {
    const pauseLeft = this.pausedUntil - performance.now();
    if (pauseLeft > 0) return Date.now() + pauseLeft;
    const { name } = this.repository;
    const part = id === 'list' || id === 'queue' ? id : Number(id);
    const isUrgent = this.urgent.delete(id);
    try {
      this.add(await this.repository.look(part), isUrgent && part !== 'list');
      this.failures.delete(id);
      return part === 'list' ? Date.now() + this.everyMs : undefined;
    } catch (err) {
      const failures = this.failures.get(id) ?? 0;
      this.failures.set(id, failures + 1);
      log.warn({ err, repository: name, part }, 'a look at the forge failed, and will be made again');
      if (err instanceof RateLimited) {
        const pause = Math.min(err.until - Date.now(), LONGEST_LIMIT_MS);
        this.pausedUntil = performance.now() + pause;
        return Date.now() + pause;
      }
      return Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** failures, this.everyMs);
    } finally {
      failingLooks.set({ repository: name }, this.failures.size);
    }
  }
}
