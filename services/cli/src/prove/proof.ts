import type { RunResult } from '@countersign/contracts/run';

export const OUTCOMES = ['verified', 'held', 'rejected', 'inconclusive'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A run's result, with the outcome that a claim would get from it. This is what --json prints. */
export interface Proof extends Omit<RunResult, 'outcome'> {
  outcome: Outcome;
  /** The main cause of the outcome, in one line. */
  why: string;
  base: string;
  head: string;
  setup?: string;
  tests: string[];
  duration_ms: number;
}

export function proofOf(
  { base, head, setup, tests }: Pick<Proof, 'base' | 'head' | 'setup' | 'tests'>,
  result: RunResult,
  ms: number,
): Proof {
  const { outcome: ran, disclosures, ...rest } = result;
  const passed = disclosures.length > 0 ? 'held' : 'verified';
  const outcome = ran === 'passed' ? passed : ran === 'failed' ? 'rejected' : ran;
  const why = whyOf(outcome, result).replace(/\s+/g, ' ').trim();
  return { outcome, disclosures, why, ...rest, base, head, setup, tests, duration_ms: Math.round(ms) };
}

function whyOf(outcome: Outcome, { reason, disclosures, steps, shown }: RunResult): string {
  if (outcome === 'held') return `${disclosures.map(({ code }) => code).join(', ')}: ${disclosures[0]?.detail}`;
  if (outcome === 'verified') {
    const witness = shown?.witnesses[0];
    return witness ? `red to green: ${witness}` : `judged as ${shown?.kind ?? 'its steps say'}`;
  }
  return reason ?? steps.find(({ status }) => status === 'failed')?.actual ?? 'No reason was given.';
}
