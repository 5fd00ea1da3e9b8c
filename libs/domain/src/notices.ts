import { hash } from 'node:crypto';
import type { Notice, NoticeKind } from '@countersign/contracts/notice';
import type { Status } from '@countersign/contracts/task';
import type { Decision } from './decision';
import { isOpen } from './guards';

type NewNotice = Pick<Notice, 'kind' | 'task_id' | 'pool' | 'repository' | 'branch' | 'detail'>;

/** A notice of one of these kinds is about a task being in that status, and ends when the task leaves it. */
export const STATUS_NOTICED: Partial<Record<NoticeKind, Status>> = {
  escalation: 'escalated',
  blocked: 'blocked',
  review: 'claimed',
  approval: 'awaiting_approval',
};

const noticeId = ({ kind, task_id, pool }: NewNotice, occasion: string): string =>
  `${kind}-${hash('sha256', `${task_id}\n${pool}\n${occasion}`).slice(0, 16)}`;

/** Without an occasion, the task's latest event is the occasion. It answers with the notice's id. */
export function openNotice(decision: Decision, notice: NewNotice, occasion?: string): string {
  const { task_id, ...data } = notice;
  const id = noticeId(notice, occasion ?? String(decision.task(task_id ?? '').history.at(-1)?.position));
  decision.emit('notice.opened', task_id, { notice_id: id, ...data });
  return id;
}

/** The occasion must be the same each time that the command is decided, as it is again after every look-up that misses. */
export function openNoticeOnce(decision: Decision, notice: NewNotice, occasion: string): void {
  if (!decision.findNotice(noticeId(notice, occasion))) openNotice(decision, notice, occasion);
}

/** These ask about what comes after a task, so they stay open when it ends. */
const OUTLIVING: NoticeKind[] = ['regression', 'proposal'];

export function closeOutdatedNotices(decision: Decision): void {
  for (const task of decision.changedTasks.values()) {
    for (const notice_id of task.open_notices ?? []) {
      const { kind } = decision.notice(notice_id);
      const status = STATUS_NOTICED[kind];
      const outdated = status ? task.status !== status : !OUTLIVING.includes(kind) && !isOpen(task);
      if (outdated) decision.emit('notice.closed', task.id, { notice_id });
    }
  }
}
