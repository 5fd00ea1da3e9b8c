import type { Parsed } from '@countersign/contracts/operations';
import { Status } from '@countersign/contracts/task';
import { Conditions } from './conditions';
import type { Statement } from './database';
import { NOT_STARTED } from './projections';

/** Every index has the status before the position, so a page is the merge of one short scan for each status. */
export function listTasksStatement(filter: Parsed<'list_tasks'>, limit: number): Statement {
  const where = new Conditions().and('position < ?', filter.cursor).and('ready = ?', filter.ready || undefined);
  for (const column of ['assignee', 'assigner', 'pool', 'repository', 'parent', 'plan'] as const) {
    where.and(`${column} = ?`, filter[column]);
  }
  const statuses = (filter.ready ? NOT_STARTED : Status.options).filter(
    (status) => status === (filter.status ?? status),
  );
  const count = where.parameter(limit);
  const text = `SELECT state FROM unnest(${where.parameter(statuses)}::text[]) AS wanted(status), LATERAL (
      SELECT position, state FROM countersign.tasks WHERE status = wanted.status AND ${where} ORDER BY position DESC LIMIT ${count}
    ) AS found ORDER BY position DESC LIMIT ${count}`;
  return { text, values: where.values };
}
