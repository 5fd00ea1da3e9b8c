import type { Task } from '@countersign/contracts/task';
import type { Queue } from '@countersign/domain/queue';
import { Injectable } from '@nestjs/common';
import { Conditions } from '../conditions';
import { type Connections, Database, type Statement } from '../database';
import { stateFrom } from '../states';

const IS_QUEUED = `status = 'pending' AND ready`;

/** The first half of the condition lets Postgres use the index `tasks_by_label`. */
export const withLabels = (where: Conditions, labels: string[] = []): Conditions =>
  where.and(`labels IS NOT NULL AND string_to_array(labels, ' ') @> ?`, labels.length > 0 ? labels : undefined);

export function queueStatement({ project, labels }: Queue, limit: number): Statement {
  const where = withLabels(new Conditions().and('project = ?', project), labels);
  const text = `SELECT state FROM countersign.tasks WHERE ${IS_QUEUED} AND ${where}
    ORDER BY coalesce(priority, 0) DESC, position LIMIT ${where.parameter(limit)}`;
  return { text, values: where.values };
}

/** The first tasks of a queue, in order. */
export const readQueue = async (database: Connections, queue: Queue, limit: number): Promise<Task[]> =>
  (await database.query<{ state: string }>(queueStatement(queue, limit))).map(({ state }) => stateFrom<Task>(state));

/** It tells a replica which of its waiting callers to wake, and no caller is given what it reads. */
@Injectable()
export class Arrivals {
  constructor(private readonly database: Database) {}

  /** The projects and labels of the tasks that joined the queue in this range of the log, and are still in it. */
  async between(after: number, upTo: number): Promise<Queue[]> {
    const text = `SELECT DISTINCT found.* FROM countersign.events, LATERAL (
      SELECT project, labels FROM countersign.tasks WHERE id = task_id AND ${IS_QUEUED} OFFSET 0
    ) AS found WHERE position > $1 AND position <= $2 AND type IN ('task.created', 'task.ready')`;
    const rows = await this.database.query<{ project: string; labels: string | null }>({ text, values: [after, upTo] });
    return rows.map(({ project, labels }) => ({ project, labels: labels?.split(' ') ?? [] }));
  }
}
