const TICK_MS = 250;
const SHORTEST_PAUSE_MS = 1000;
const REMEMBERED = 100;

/** Notices when this process stood still, as under SIGSTOP, a frozen VM or a starved CPU, while its timers ran on. */
export class Pauses {
  private readonly pauses: { end: number; ms: number }[] = [];
  private last = performance.now();

  constructor() {
    setInterval(() => this.tick(), TICK_MS).unref();
  }

  /** The longest pause that ended after `start`, a reading of `performance.now()`. */
  longestSince(start: number): number {
    // After a pause, a step's timeout may fire before our own timer does.
    this.tick();
    return Math.max(0, ...this.pauses.filter(({ end }) => end > start).map(({ ms }) => ms));
  }

  private tick(): void {
    const end = performance.now();
    const ms = end - this.last;
    this.last = end;
    if (ms >= SHORTEST_PAUSE_MS && this.pauses.push({ end, ms }) > REMEMBERED) this.pauses.shift();
  }
}
