/** A sweep is followed by a rest this many times as long, so that a large board costs a small share of one core. */
const REST_FACTOR = 20;
const LONGEST_REST_MS = 60_000;
const REMEMBERED = 3;

/**
 * How long a loop rests. A large board slows every sweep, but an outage only the few that waited for it, and after an
 * outage is when the next is needed most. So the rest goes by the quickest of the last sweeps.
 */
export class Pace {
  private readonly taken = Array<number>(REMEMBERED).fill(0);

  restAfter(sweepMs: number): number {
    this.taken.shift();
    this.taken.push(sweepMs);
    return Math.min(Math.min(...this.taken) * REST_FACTOR, LONGEST_REST_MS);
  }
}
