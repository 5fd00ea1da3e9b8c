/** Clocks that are kept in step differ by less. */
const TOLERANCE_MS = 1000;

/**
 * Dates events by this machine's clock, but never later than Postgres's. Retries and lost runs fall due some time after
 * an event, so one replica whose clock ran a day ahead would otherwise hold its claims up for a day.
 */
export class LogClock {
  /** Added to `performance.now()`, the latest that it can be at Postgres. */
  private offset = Infinity;

  /** `askedAt` is the reading of `performance.now()` from before Postgres was asked. */
  set(postgresTime: number, askedAt: number): void {
    this.offset = postgresTime - askedAt;
  }

  now(): string {
    return new Date(Math.min(Date.now(), performance.now() + this.offset + TOLERANCE_MS)).toISOString();
  }
}
