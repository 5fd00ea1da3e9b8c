import type { DisclosureCode } from '@countersign/contracts/disclosure';
import { type Outcome, OUTCOMES, type Proof } from './proof';

export type Replayed = { commit: string; subject: string } & (Proof | { left_out: string });

export interface Totals {
  judged: number;
  left_out: number;
  outcomes: Record<Outcome, number>;
  /** How many commits each code holds, the commonest first. */
  disclosures: Partial<Record<DisclosureCode, number>>;
  duration_ms: { total: number; median: number; longest: number };
}

export function totalsOf(commits: Replayed[]): Totals {
  const proofs = commits.filter((each) => 'outcome' in each);
  const codes = proofs
    .filter(({ outcome }) => outcome === 'held')
    .flatMap(({ disclosures }) => [...new Set(disclosures.map(({ code }) => code))]);
  const times = proofs.map(({ duration_ms }) => duration_ms).sort((a, b) => a - b);
  const middle = (times.length - 1) / 2;
  return {
    judged: proofs.length,
    left_out: commits.length - proofs.length,
    outcomes: Object.fromEntries(
      counted(
        OUTCOMES,
        proofs.map(({ outcome }) => outcome),
      ),
    ) as Totals['outcomes'],
    disclosures: Object.fromEntries(counted([...new Set(codes)], codes).sort((a, b) => b[1] - a[1])),
    duration_ms: {
      total: times.reduce((sum, time) => sum + time, 0),
      median: Math.round(((times[Math.floor(middle)] ?? 0) + (times[Math.ceil(middle)] ?? 0)) / 2),
      longest: times.at(-1) ?? 0,
    },
  };
}

const counted = (names: readonly string[], all: string[]): [string, number][] =>
  names.map((name) => [name, all.filter((each) => each === name).length]);
