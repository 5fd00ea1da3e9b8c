const FRESH_DAYS = 7;
const FRESH_MS = FRESH_DAYS * 24 * 3600 * 1000;
export const CLOCK_SKEW_MS = 60_000;

/** Without an offset a time means something else on each machine. */
const WITH_OFFSET = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)? ?(Z|[+-]\d\d:?\d\d)$/i;

type Freshness = 'fresh' | 'stale' | 'future' | 'invalid';

export function freshness(time: string, now: string): Freshness {
  const day = WITH_OFFSET.exec(time)?.[1];
  const age = Date.parse(now) - Date.parse(time);
  // Date.parse rolls 30 February over into March.
  if (!day || Number.isNaN(age) || !new Date(day).toISOString().startsWith(day)) return 'invalid';
  if (age < -CLOCK_SKEW_MS) return 'future';
  return age > FRESH_MS + CLOCK_SKEW_MS ? 'stale' : 'fresh';
}

export const notFresh: Record<Exclude<Freshness, 'fresh'>, string> = {
  stale: `is more than ${FRESH_DAYS} days old`,
  future: 'is dated in the future',
  invalid: 'has no valid time, such as 2030-01-31T09:30:00Z',
};
