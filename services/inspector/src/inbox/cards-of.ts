import type { Inbox, WaitingClaim } from '@countersign/contracts/inbox';

export type Notice = Inbox['notices'][number];

export type Card = ({ notice: Notice } | { waiting: WaitingClaim }) & {
  /** Stands for what the card asks its reader to decide. Several notices about a task can ask the same. */
  question: string;
};

export interface CardProps {
  /** What it asks has been decided, or has changed. */
  movedOn: boolean;
  /** On the task's page, which already has the title and the evidence. */
  brief?: boolean;
}

const questionOf = ({ task, claim, run, disclosures }: WaitingClaim): string =>
  [task.id, task.status, claim, run, ...disclosures.map(({ code }) => code)].join(' ');

function askedBy({ id, task, waiting, escalation, may_steer, closed_at }: Notice): string {
  if (waiting) return questionOf(waiting);
  if (may_steer) return [id, task?.status_since, task?.assignee].join(' ');
  return escalation ?? `${id}${closed_at ? ' closed' : ''}`;
}

/** A claim that a notice carries is decided on the notice's card, and gets none of its own. */
export const cardsOf = ({ notices, approvals, reviews }: Inbox): Card[] => [
  ...notices.map((notice) => ({ notice, question: askedBy(notice) })),
  ...[...approvals, ...reviews]
    .filter(({ task }) => !notices.some(({ waiting }) => waiting?.task.id === task.id))
    .map((waiting) => ({ waiting, question: questionOf(waiting) })),
];
