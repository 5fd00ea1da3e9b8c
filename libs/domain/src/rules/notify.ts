import { isAnswered, type Notice } from '@countersign/contracts/notice';
import type { Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Decision, invalid } from '../decision';
import { isOpen, requireOverseer } from '../guards';
import { mayAnswer } from '../inbox';
import { openNoticeOnce, STATUS_NOTICED } from '../notices';
import { isMaker } from '../standing';

export function raiseNotice(decision: Decision, { occasion, ...notice }: Omit<Parsed<'open_notice'>, 'project'>): void {
  // Each project that waits for a pool has a notice of its own.
  if (notice.kind === 'pool_down') return openNoticeOnce(decision, notice, `${decision.project} ${occasion}`);
  const task = decision.task(notice.task_id ?? invalid('/task_id', 'is required'));
  const status = STATUS_NOTICED[notice.kind];
  if (status ? task.status !== status || task.status_since !== occasion : !isOpen(task)) return;
  openNoticeOnce(decision, notice, occasion);
}

export function routeNotice(decision: Decision, { notice_id, level, recipients }: Parsed<'route_notice'>): void {
  const notice = decision.notice(notice_id);
  const { task_id, levels } = notice;
  if (level !== levels.length || isAnswered(notice)) return;
  const task = task_id === undefined ? undefined : decision.task(task_id);
  decision.emit('notice.routed', task_id, {
    notice_id,
    recipients: recipients.filter((name) => !task || !isMaker(task, name)),
  });
}

/** Whoever records an attempt as `sending` first is the one who makes it. */
export function recordDelivery(decision: Decision, input: Parsed<'record_delivery'>): void {
  const notice = decision.notice(input.notice_id);
  const last = notice.deliveries.find(({ webhook, level }) => webhook === input.webhook && level === input.level);
  const isNext = !isAnswered(notice) && last?.status !== 'delivered' && input.attempt === (last?.attempt ?? 0) + 1;
  const isUnderWay = last?.status === 'sending' && last.attempt === input.attempt;
  if (input.status === 'sending' ? isNext : isUnderWay) decision.emit('notice.sent', notice.task_id, input);
}

export function closeNotice(decision: Decision, { notice_id }: Parsed<'close_notice'>): void {
  const { task_id, closed_at } = decision.notice(notice_id);
  if (!closed_at) decision.emit('notice.closed', task_id, { notice_id });
}

export function acknowledgeNotice(decision: Decision, { notice_id }: Parsed<'acknowledge_notice'>): Notice {
  const notice = decision.notice(notice_id);
  const { kind, task_id, acknowledged } = notice;
  const { caller } = decision;
  const task = task_id === undefined ? undefined : decision.task(task_id);
  if (!mayAnswer(decision.registry, notice, task, caller)) {
    if (task) requireOverseer(decision, task, 'acknowledge its notices');
    throw new Problem('E_FORBIDDEN', `${notice_id} was not sent to ${caller.name}.`);
  }

  if (!acknowledged) decision.emit('notice.acknowledged', task_id, { notice_id });
  // These ask only to be seen. The others stay open for as long as their cause.
  if (kind === 'evidence' || kind === 'regression' || kind === 'deadline') closeNotice(decision, { notice_id });
  return decision.notice(notice_id);
}
