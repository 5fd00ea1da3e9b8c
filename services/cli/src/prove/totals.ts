import type { DisclosureCode } from '@countersign/contracts/disclosure';
import { type Outcome, OUTCOMES, type Proof } from './proof';
import { type Speed, speedOf, type Timed } from './speed';
import { median, sum } from './statistics';

export type Replayed = { commit: string; subject: string } & ((Proof & Timed) | { left_out: string });

export interface Totals {
  judged: number;
  left_out: number;
  outcomes: Record<Outcome, number>;
  /** How many commits each code holds, the commonest first. */
  disclosures: Partial<Record<DisclosureCode, number>>;
  duration_ms: { total: number; median: number; longest: number };
  /** The time spent breaking a change, as a share of one run of its suite, over the commits that have evidence. */
  evidence?: { commits: number; median_share: number; median_suite_ms: number };
  speed?: Speed;
}

export function totalsOf(commits: Replayed[], onlyReachingTests?: boolean): Totals {
  const proofs = commits.filter((each) => 'outcome' in each);
  const codes = proofs
    .filter(({ outcome }) => outcome === 'held')
    .flatMap(({ disclosures }) => [...new Set(disclosures.map(({ code }) => code))]);
  const times = proofs.map(({ duration_ms }) => duration_ms).sort((a, b) => a - b);
  const examined = proofs.flatMap(({ evidence }) => (evidence?.suite_ms ? evidence : []));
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
      total: sum(times),
      median: Math.round(median(times)),
      longest: times.at(-1) ?? 0,
    },
    ...(examined.length > 0 && {
      evidence: {
        commits: examined.length,
        median_share: Number(median(examined.map(({ duration_ms, suite_ms }) => duration_ms / suite_ms)).toFixed(2)),
        median_suite_ms: Math.round(median(examined.map(({ suite_ms }) => suite_ms))),
      },
    }),
    speed: speedOf(proofs, onlyReachingTests),
  };
}

const counted = (names: readonly string[], all: string[]): [string, number][] =>
  names.map((name) => [name, all.filter((each) => each === name).length]);
