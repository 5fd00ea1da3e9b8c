import { reviewNames } from '@countersign/contracts/work-gate/gate-run';
import type { CompletenessAudit, RunRecord, SequenceReceipt } from '@countersign/contracts/work-gate/sequence';
import { auditCompleteness } from './completeness';
import { publicText } from './text/public-text';

/** With a task id, the runs must be that task's own, from the log. */
export const auditRuns = (runs: RunRecord[], now: string, task_id?: string): CompletenessAudit => ({
  ...(task_id ? { source: 'log', task_id } : { source: 'self_reported' }),
  ...auditCompleteness(runs, now),
});

export function sequenceReceipt(runs: RunRecord[], now: string, task_id?: string): SequenceReceipt {
  const gates = reviewNames.map((review): SequenceReceipt['gates'][number] => {
    const run = runs.findLast((candidate) => candidate.review === review);
    if (!run) return { review, status: 'not_run', inputs_present: false, evidence_present: false };
    const { status, inputs_present, evidence_present, time } = run;
    return { review, status, inputs_present, evidence_present, time: publicText(time) };
  });
  return { ...auditRuns(runs, now, task_id), issued_at: now, gates };
}
