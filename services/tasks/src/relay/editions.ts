import { hashOf, sequenceOf } from '@countersign/audit/chain';
import { DEFAULT_PROJECT, INSTALLATION } from '@countersign/contracts/project';
import { subjects } from '@countersign/contracts/subjects';
import type { EventRow } from '../store/events';

/** What a stream holds at an event's position. */
export interface Edition {
  subject: string;
  body: string;
}

const WITHHELD = 'event.withheld';

/** It keeps every later event's sequence equal to its position. Its id is the hash that the next event names anyway. */
export const withheld = ({ position, event }: EventRow): Edition => ({
  subject: subjects.event(WITHHELD),
  body: JSON.stringify({
    id: hashOf(event),
    sequence: sequenceOf(position),
    source: 'countersign',
    specversion: '1.0',
    type: WITHHELD,
  }),
});

/**
 * The user `orchestrator` hears all of this stream, by a permission that tasks cannot take away. So it is `default`'s alone
 * once there are other projects, of which the installation's own events tell too.
 */
export function forDefaultProject(row: EventRow, projects: number): Edition {
  const isShown = row.project === DEFAULT_PROJECT || (row.project === INSTALLATION && projects === 1);
  return isShown ? { subject: subjects.event(row.type, row.task_id ?? undefined), body: row.event } : withheld(row);
}

export const byProject = ({ project, type, task_id, event }: EventRow): Edition => ({
  subject: subjects.projectEvent(project, type, task_id ?? undefined),
  body: event,
});
