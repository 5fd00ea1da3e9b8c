import type { NoticeKind } from './notice';
import type { Task } from './task';

/** The ids of a task's open notices of one kind, oldest first. A notice's id starts with its kind. */
export const openNotices = ({ open_notices = [] }: Task, kind: NoticeKind): string[] =>
  open_notices.filter((id) => id.startsWith(`${kind}-`));

/** An escalation is known by the id of its notice, which is open for as long as the escalation. */
export const openEscalation = (task: Task): string | undefined => openNotices(task, 'escalation').at(-1);
