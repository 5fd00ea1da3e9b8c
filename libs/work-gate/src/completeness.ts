import { type ReviewName, reviewNames, type TimedGateRun } from '@countersign/contracts/work-gate/gate-run';
import type { Completeness, RunRecord } from '@countersign/contracts/work-gate/sequence';
import { CLOCK_SKEW_MS, freshness, notFresh } from './freshness';

interface Gap {
  review: ReviewName;
  kind: 'partial' | 'stale' | 'out_of_order';
  problem: string;
}

/** When a sequence has gaps of several kinds, the first of these names it. */
const PRECEDENCE = ['out_of_order', 'stale', 'partial'] as const;

function shortcoming(run: RunRecord, now: string): Omit<Gap, 'review'> | undefined {
  const age = freshness(run.time, now);
  if (age !== 'fresh') return { kind: 'stale', problem: notFresh[age] };
  if (run.status === 'fail') return { kind: 'partial', problem: 'failed' };
  if (!run.inputs_present) return { kind: 'partial', problem: 'lacked some of its inputs' };
  if (!run.evidence_present) return { kind: 'partial', problem: 'had no fresh record of a required check' };
  return undefined;
}

function gapsIn(runs: RunRecord[], now: string): Gap[] {
  const gaps: Gap[] = [];
  let newest: { review: ReviewName; position: number; time: number } | undefined;
  for (const review of reviewNames) {
    const position = runs.findLastIndex((run) => run.review === review);
    const run = runs[position];
    if (!run) {
      gaps.push({ review, kind: 'partial', problem: 'has not been run' });
    } else if (newest && (position < newest.position || Date.parse(run.time) < newest.time - CLOCK_SKEW_MS)) {
      gaps.push({ review, kind: 'out_of_order', problem: `ran before the latest ${newest.review}` });
    } else {
      newest = { review, position, time: Date.parse(run.time) };
      const gap = shortcoming(run, now);
      if (gap) gaps.push({ review, ...gap });
    }
  }
  return gaps;
}

/** Runs are in log order, and the latest run of a review counts. A warning does not hold the sequence up. */
export function auditCompleteness(runs: RunRecord[], now: string): Completeness {
  const gaps = gapsIn(runs, now);
  const worst = PRECEDENCE.find((kind) => gaps.some((gap) => gap.kind === kind));
  return {
    classification: runs.length === 0 ? 'missing' : (worst ?? 'complete'),
    gaps: gaps.map(({ review, problem }) => ({ review, problem })),
    next_review: gaps[0]?.review,
  };
}

/** What to tell a claimant whose task requires the work gate, or nothing when the sequence is complete. */
export function whyIncomplete(runs: TimedGateRun[], now: string): string | undefined {
  const { gaps, next_review } = auditCompleteness(runs, now);
  if (!next_review) return undefined;
  const problems = gaps.map(({ review, problem }) => `${review} ${problem}`).join('; ');
  return `${problems}. Run ${next_review} with this task_id, then each review after it, and claim again.`;
}
