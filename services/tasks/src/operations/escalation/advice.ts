import type { NoticeKind } from '@countersign/contracts/notice';
import type { Escalation } from '@countersign/contracts/task';

export const ADVICE: Record<NoticeKind | Escalation['reason'], string> = {
  strikes: 'Read what the verifiers found. Then resume the task with guidance, reassign it or cancel it.',
  refusals: 'Read the findings. If one is wrong, have the assigner waive it. Then resume, reassign or cancel the task.',
  inconclusive: 'The worker is not at fault. Mend what kept the verifier from checking, then resume the task.',
  dead_end: 'The task resumes by itself once nothing that it waits on is rejected or cancelled. Or cancel it.',
  misses: 'The work that the reconciler found does not pass. Resume the task with guidance, reassign it or cancel it.',
  releases:
    'See why its workers stop. Then resume the task, which puts it back in the queue, reassign it or cancel it.',
  proposal: 'Read its terms, which become yours. Then accept or decline it, as `countersign inbox` shows.',
  escalation: 'It has been resolved. The task’s history says how.',
  evidence: 'Look at the evidence. If the work is done, have the assignee claim it.',
  regression: 'See that the successor is taken up, and check what was built on the task.',
  deadline: 'Ask the assignee how it stands, reassign the task or cancel it.',
  blocked: 'Clear the blocker, reassign the task or cancel it.',
  review: 'Give the verdict, or ask a verifier who did not do the work.',
  approval: 'Acknowledge each disclosure and approve the claim, or reject it.',
  red_branch:
    'Mend the branch, or name what may go on failing in the repository’s known_failures. The claims that wait are then judged by themselves, and it costs them no strike.',
  pool_down: 'Start a verifier for the pool. Its claims resume by themselves, and cost no strike.',
};
