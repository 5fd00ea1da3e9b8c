import type { Client } from '@countersign/client/client';
import { excerpt } from '@countersign/contracts/excerpt';
import type { Output } from '@countersign/contracts/operations';
import type { Settings } from '../settings';

type Overdue = Output<'list_overdue'>['overdue'][number];

const BLOCKER_LENGTH = 2000;

async function causeOf(tasks: Client, { kind, task_id, since }: Overdue): Promise<string> {
  if (kind === 'deadline') return `It was due at ${since}, and is not verified.`;
  if (kind !== 'blocked') return `Its claim has waited for ${kind} since ${since}.`;
  const { blocker = 'No reason was given.' } = await tasks.call('get_task', { task_id });
  return `It has been blocked since ${since}: ${excerpt(blocker, BLOCKER_LENGTH)}`;
}

/** Opens a notice for each missed deadline, long block, and review or approval that nobody picks up. */
export async function noticeOverdue(tasks: Client, { env }: Settings, signal: AbortSignal): Promise<void> {
  const patience = {
    blocked: env.COUNTERSIGN_BLOCKED_AFTER,
    review: env.COUNTERSIGN_REVIEW_AFTER,
    approval: env.COUNTERSIGN_APPROVAL_AFTER,
  };
  while (!signal.aborted) {
    const { overdue } = await tasks.call('list_overdue', patience, { signal });
    const outcomes = await Promise.all(
      overdue.map(async (each) => {
        const notice = { kind: each.kind, task_id: each.task_id, occasion: each.since };
        return tasks.call('open_notice', { ...notice, detail: await causeOf(tasks, each) }, { signal });
      }),
    );
    if (!outcomes.some(({ acted }) => acted)) return;
  }
}
