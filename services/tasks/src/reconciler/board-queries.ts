import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Database } from '../store/database';
import { DISPATCH_MS, overdueRun } from './overdue-run';

/** Small enough that parsing one holds up no other call for long. */
const PAGE = 250;

const page = (condition: string): string =>
  `SELECT position, state FROM countersign.tasks WHERE position > $1 AND ${condition} ORDER BY position LIMIT ${PAGE}`;

/** Each is served by an index, so a sweep never reads the tasks that it has no business with. */
export const boardStatements = {
  runs: `(${page(`status = 'claimed' AND status_since <= $2`)}) UNION ALL (${page('recheck_at <= $2')})
    ORDER BY position LIMIT ${PAGE}`,
};

/** What the reconciler's loops look through. Times are judged here, by the clock that wrote them. */
@Injectable()
export class BoardQueries {
  constructor(private readonly database: Database) {}

  @Handles('list_overdue_runs')
  overdueRuns({ cursor = 0 }: Parsed<'list_overdue_runs'>): Promise<Output<'list_overdue_runs'>> {
    const now = Date.now();
    return this.page(boardStatements.runs, [cursor, new Date(now - DISPATCH_MS)], (task) => overdueRun(task, now));
  }

  private async page<Item>(
    text: string,
    values: unknown[],
    pick: (task: Task) => Item | undefined,
  ): Promise<{ items: Item[]; next_cursor?: number }> {
    const rows = await this.database.query<{ position: number; state: string }>({ text, values });
    return {
      items: rows.map(({ state }) => pick(JSON.parse(state) as Task)).filter((item) => item !== undefined),
      next_cursor: rows[PAGE - 1]?.position,
    };
  }
}
