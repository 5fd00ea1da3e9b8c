const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/** The lengths of span that `event_counts` keeps, in seconds. */
export const KEPT_SECONDS = [1, 30, 10 * MINUTE, HOUR, DAY];

const ROUND_SECONDS = [1, 2, 5, 10, 30, MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR];
const MOST_SPANS = 120;

export interface Spans {
  /** In seconds since 1970. */
  start: number;
  seconds: number;
  count: number;
  /** The longest kept span that these are made of. */
  kept: number;
}

/** Covers a range of milliseconds with spans of a round length. */
export function spansOver(fromMs: number, toMs: number): Spans {
  const [from, to] = [fromMs / 1000, toMs / 1000];
  // Rounding both ends outwards adds at most one span.
  const least = (to - from) / (MOST_SPANS - 1);
  const seconds = [...ROUND_SECONDS, 6 * HOUR].find((round) => round >= least) ?? Math.ceil(least / DAY) * DAY;
  const first = Math.floor(from / seconds);
  return {
    start: first * seconds,
    seconds,
    count: Math.max(1, Math.ceil(to / seconds) - first),
    kept: KEPT_SECONDS.findLast((kept) => seconds % kept === 0) ?? 1,
  };
}
