import type { DomainEvent } from '@countersign/contracts/event';
import type { Notice } from '@countersign/contracts/notice';

export type NoticeEvent = DomainEvent & { type: `notice.${string}` };

export const isAboutNotice = (event: DomainEvent): event is NoticeEvent => event.type.startsWith('notice.');

/** A notice after one more of its events. */
export function evolveNotice(notice: Notice | undefined, event: NoticeEvent): Notice {
  const { project, time, position } = event;
  if (event.type === 'notice.opened') {
    const { notice_id: id, ...opened } = event.data;
    return { id, project, task_id: event.subject, ...opened, opened_at: time, position, levels: [], deliveries: [] };
  }
  if (!notice) throw new Error(`Event ${position} is about ${event.data.notice_id}, which was never opened.`);
  switch (event.type) {
    case 'notice.routed':
      return { ...notice, levels: [...notice.levels, { recipients: event.data.recipients, time }] };
    case 'notice.sent': {
      const { notice_id, ...delivery } = event.data;
      const others = notice.deliveries.filter(
        ({ webhook, level }) => webhook !== delivery.webhook || level !== delivery.level,
      );
      return { ...notice, deliveries: [...others, { ...delivery, time }] };
    }
    case 'notice.acknowledged':
      return { ...notice, acknowledged: { by: event.actor, time } };
    case 'notice.closed':
      return { ...notice, closed_at: time };
  }
}
