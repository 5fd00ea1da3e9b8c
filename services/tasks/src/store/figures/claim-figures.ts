// The figures that the report and the inspector share. Both cover the claims made in a period, as they stand now.
import type { Claimant } from '@countersign/contracts/operations/inspector';
import type { Report } from '@countersign/contracts/report';
import type { Reads } from '../reads';
import { CLAIMS_COUNTED, eventsAfter } from '../search/blocks';
import { FAILED, PASSED, reportedEvents, ROUNDED_TOOK } from '../search/claim-events';
import { during, keptDuring, type Period } from './spans';

interface Took {
  judge: string;
  /** In milliseconds. */
  took: number;
  count: number;
}

export interface ClaimFigures {
  /** A row for each team that a claimant was on. Its refusals have no team. */
  claimants: (Claimant & { team: string })[];
  /** The quickest first. */
  times: Took[];
}

const newest = (period: Period): string =>
  `(${reportedEvents(eventsAfter(CLAIMS_COUNTED))}) AS newest WHERE ${during(period)}`;

/** The period's rows of `claim_counts`, and a like row for each event that is not counted there yet. */
export const claimCounts = (period: Period, of: 'each claimant' | 'all', longestSpan?: number): string => `
  SELECT time, type, claimant, team, count, firsts FROM claim_counts
  WHERE claimant ${of === 'all' ? '=' : '<>'} '' AND ${keptDuring(period, longestSpan)}
  UNION ALL SELECT time, type, claimant, team, 1, first::int FROM ${newest(period)}`;

const total = (column: string, types: string): string =>
  `coalesce(sum(${column}) FILTER (WHERE type IN (${types})), 0)`;
const settled = (column: string): string => total(column, `${PASSED}, ${FAILED}`);

/** One row, which is `ClaimFigures`. */
export const claimFiguresSql = (period: Period): string => `SELECT
  (SELECT coalesce(json_agg(claimants), '[]') FROM (
    SELECT claimant AS name, team, ${settled('count')} AS claims, ${total('count', FAILED)} AS rejected,
      ${total('count', `'claim.refused'`)} AS refused,
      ${total('count', `'claim.submitted'`)} - ${settled('count')} AS unsettled,
      ${settled('firsts')} AS first_claims, ${total('firsts', PASSED)} AS first_verified
    FROM (${claimCounts(period, 'each claimant')}) AS counts GROUP BY claimant, team
  ) AS claimants) AS claimants,
  (SELECT coalesce(json_agg(times ORDER BY took), '[]') FROM (
    SELECT judge, took, sum(count) AS count FROM (
      SELECT judge, took, count FROM verdict_times WHERE ${keptDuring(period)}
      UNION ALL SELECT judge, ${ROUNDED_TOOK}, 1 FROM ${newest(period)} AND judge IS NOT NULL
    ) AS counts GROUP BY judge, took
  ) AS times) AS times`;

export const readClaimFigures = async (reads: Reads, period: Period): Promise<ClaimFigures> =>
  (await reads.query<ClaimFigures>({ text: claimFiguresSql(period) }))[0] as ClaimFigures;

/** In seconds. `times` are in ascending order. */
export function percentilesOf(times: Took[]): Omit<Report['time_to_verdict'][number], 'judge'> {
  const verdicts = times.reduce((sum, { count }) => sum + count, 0);
  const at = (percent: number): number => {
    let left = (percent * verdicts) / 100;
    return (times.find(({ count }) => (left -= count) <= 0)?.took ?? 0) / 1000;
  };
  return { verdicts, p50: at(50), p90: at(90), p99: at(99), max: at(100) };
}

export const timeToVerdict = (times: Took[]): Report['time_to_verdict'] =>
  (['pool', 'reviewer'] as const)
    .map((judge) => ({ judge, ...percentilesOf(times.filter((each) => each.judge === judge)) }))
    .filter(({ verdicts }) => verdicts > 0);
