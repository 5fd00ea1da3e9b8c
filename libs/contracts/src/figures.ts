// How the report and the inspector add up, rank and print their figures.
import type { Claimant } from './operations/inspector';

export type ClaimCounts = Omit<Claimant, 'name'>;

export function sumOfClaimants(rows: ClaimCounts[]): ClaimCounts {
  const of = (field: keyof ClaimCounts): number => rows.reduce((total, row) => total + row[field], 0);
  return {
    claims: of('claims'),
    rejected: of('rejected'),
    refused: of('refused'),
    unsettled: of('unsettled'),
    first_claims: of('first_claims'),
    first_verified: of('first_verified'),
  };
}

/** Every time an agent said "done", whether or not a gate refused it. */
export const saidDone = ({ claims, unsettled, refused }: ClaimCounts): number => claims + unsettled + refused;

export const caught = ({ refused, rejected }: ClaimCounts): number => refused + rejected;

export const falseShare = (counts: ClaimCounts): number => caught(counts) / Math.max(1, saidDone(counts));

export const leastReliableFirst = (a: ClaimCounts, b: ClaimCounts): number =>
  falseShare(b) - falseShare(a) || caught(b) - caught(a);

export const percent = (part: number, whole: number): string =>
  whole > 0 ? `${((100 * part) / whole).toFixed(1)}%` : '-';

/** A time to a verdict, which is known to two significant digits. */
export function verdictTime(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const [size, unit] = seconds < 120 ? [1, 's'] : seconds < 7200 ? [60, 'min'] : [3600, 'h'];
  return `${Number((seconds / size).toFixed(seconds / size < 10 ? 1 : 0))} ${unit}`;
}
