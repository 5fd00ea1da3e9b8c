import type { Parsed } from '@countersign/contracts/operations';
import { Status } from '@countersign/contracts/task';
import { NOT_STARTED } from '@countersign/domain/queue';
import { Conditions } from '../conditions';
import type { Statement } from '../database';
import { withLabels } from './queue';

type Filter = Parsed<'list_tasks'>;

/** The filters that are columns, but for the status. */
export function taskConditions(filter: Filter): Conditions {
  const where = new Conditions().and('position < ?', filter.cursor).and('ready = ?', filter.ready || undefined);
  for (const column of ['assignee', 'assigner', 'pool', 'repository', 'parent', 'plan', 'landing'] as const) {
    where.and(`${column} = ?`, filter[column]);
  }
  return withLabels(where, filter.labels);
}

export const statusesOf = (filter: Filter): Status[] =>
  (filter.ready ? NOT_STARTED : Status.options).filter(
    (status) => status === (filter.status ?? status) && (!filter.landing || status === 'verified'),
  );

/** Every index has the status before the position, so a page is the merge of one short scan for each status. */
export function listTasksStatement(filter: Filter, limit: number, column: 'state' | 'id' = 'state'): Statement {
  // The bound lets the planner use `tasks_by_project`.
  const where = taskConditions(filter).require('position > 0');
  const count = where.parameter(limit);
  const text = `SELECT found.* FROM unnest(${where.parameter(statusesOf(filter))}::text[]) AS wanted(status), LATERAL (
      SELECT position, ${column} FROM tasks WHERE status = wanted.status AND ${where} ORDER BY position DESC LIMIT ${count}
    ) AS found ORDER BY position DESC LIMIT ${count}`;
  return { text, values: where.values };
}
