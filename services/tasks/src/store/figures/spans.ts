const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];

/** The lengths of span that the tables of counts keep, in seconds. Each is a multiple of the one before. */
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

/** In whole seconds since 1970. `to` is left out. */
export interface Period {
  from: number;
  to: number;
}

function cover({ from, to }: Period, lengths: number[]): string[] {
  const [length, shorter] = [lengths.at(-1), lengths.slice(0, -1)];
  if (length === undefined || from >= to) return [];
  const [first, last] = [Math.ceil(from / length) * length, Math.floor(to / length) * length];
  if (first >= last) return cover({ from, to }, shorter);
  return [
    ...cover({ from, to: first }, shorter),
    `seconds = ${length} AND ${during({ from: first, to: last })}`,
    ...cover({ from: last, to }, shorter),
  ];
}

export const iso = (seconds: number): string => new Date(seconds * 1000).toISOString();

export const during = ({ from, to }: Period): string => `time >= to_timestamp(${from}) AND time < to_timestamp(${to})`;

/** The rows of a table of counts that make up a period exactly: long spans in the middle, and shorter ones at the ends. */
export function keptDuring(period: Period, longest = DAY): string {
  const lengths = KEPT_SECONDS.filter((length) => length <= longest);
  return `(${cover(period, lengths).join(' OR ') || 'false'})`;
}
