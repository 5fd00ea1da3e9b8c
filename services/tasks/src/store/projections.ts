import type { Claim } from '@countersign/contracts/claim';
import { landingOf } from '@countersign/contracts/landing';
import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import { isOpen } from '@countersign/domain/guards';
import { awaitsReview } from '@countersign/domain/inbox';
import { isReady } from '@countersign/domain/queue';
import { whyNotRechecked } from '@countersign/domain/rechecking';
import { Table } from './table';

export interface StoredTask {
  task: Task;
  /** The task as JSON. */
  state: string;
}

function recheckAt(task: Task): string | undefined {
  const { status_since, recheck, last_recheck } = task;
  if (!recheck || whyNotRechecked(task)) return undefined;
  const since = Date.parse(last_recheck?.time ?? status_since);
  return new Date(last_recheck?.running ? since : since + recheck * 1000).toISOString();
}

export const tasksTable = new Table<StoredTask>(
  'tasks',
  {
    id: ['text', ({ task }) => task.id],
    project: ['text', ({ task }) => task.project],
    position: ['bigint', ({ task }) => task.position],
    status: ['text', ({ task }) => task.status],
    status_since: ['timestamptz', ({ task }) => task.status_since],
    assigner: ['text', ({ task }) => task.assigner],
    assignee: ['text', ({ task }) => task.assignee],
    pool: ['text', ({ task }) => task.pool],
    repository: ['text', ({ task }) => task.repository?.name],
    parent: ['text', ({ task }) => task.parent],
    plan: ['text', ({ task }) => task.plan?.name],
    superseded_by: ['text', ({ task }) => task.superseded_by],
    landing: ['text', ({ task }) => landingOf(task)],
    ready: ['boolean', ({ task }) => isReady(task)],
    priority: ['integer', ({ task }) => task.priority],
    labels: ['text', ({ task }) => task.labels?.join(' ') || undefined],
    lease_ends: ['timestamptz', ({ task }) => task.lease?.expires_at],
    awaits_review: ['boolean', ({ task }) => awaitsReview(task)],
    // Only while it can still be missed.
    deadline: ['timestamptz', ({ task }) => (task.deadline && isOpen(task) ? task.deadline : undefined)],
    // When the next recheck is due, or since when one has been running.
    recheck_at: ['timestamptz', ({ task }) => recheckAt(task)],
    state: ['text', ({ state }) => state],
  },
  {
    key: ['id'],
    changing: [
      'status',
      'status_since',
      'assignee',
      'superseded_by',
      'landing',
      'ready',
      'lease_ends',
      'awaits_review',
      'deadline',
      'recheck_at',
      'state',
    ],
  },
);

/** The claims that figures count. A combination's is nobody's word that work is done. */
export const countedClaims = ({ combines, claims }: Task): Claim[] => (combines ? [] : claims);

export const claimsTable = new Table<{ task: Task; claim: Claim }>(
  'claims',
  {
    task_id: ['text', ({ task }) => task.id],
    number: ['integer', ({ claim }) => claim.number],
    project: ['text', ({ task }) => task.project],
    claimant: ['text', ({ claim }) => claim.claimant],
    team: ['text', ({ claim }) => claim.team],
    pool: ['text', ({ task }) => task.pool],
    status: ['text', ({ claim }) => claim.status],
    submitted_at: ['timestamptz', ({ claim }) => claim.submitted_at],
    decided_at: ['timestamptz', ({ claim }) => claim.verdict?.time],
    verifier: ['text', ({ claim }) => claim.verdict?.by],
    approver: ['text', ({ claim }) => claim.approval?.by],
  },
  { key: ['task_id', 'number'], changing: ['status', 'decided_at', 'verifier', 'approver'] },
);

export const noticesTable = new Table<Notice>(
  'notices',
  {
    id: ['text', (notice) => notice.id],
    project: ['text', (notice) => notice.project],
    position: ['bigint', (notice) => notice.position],
    kind: ['text', (notice) => notice.kind],
    task_id: ['text', (notice) => notice.task_id],
    open: ['boolean', (notice) => notice.closed_at === undefined],
    state: ['text', (notice) => JSON.stringify(notice)],
  },
  { key: ['id'], changing: ['open', 'state'] },
);
