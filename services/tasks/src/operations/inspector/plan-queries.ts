import { landingOf } from '@countersign/contracts/landing';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { PlanTask } from '@countersign/contracts/operations/inspector';
import type { Task } from '@countersign/contracts/task';
import { Injectable } from '@nestjs/common';
import { Handles } from '../handles';
import { TaskReader } from '../task-reader';
import { Database } from '../../store/database';
import { listTasksStatement } from '../../store/tasks/list-tasks';
import { type Count, countPlan, rollupOf } from '../../store/tasks/rollups';
import { stateFrom } from '../../store/states';

const PLANS = 50;
const TASKS = 200;

/** Skips through the index from each plan's name to the next, without reading its tasks. */
const PLANS_FROM = `WITH RECURSIVE names AS (
    SELECT min(plan) AS name FROM countersign.tasks WHERE plan >= $1
    UNION ALL SELECT (SELECT min(plan) FROM countersign.tasks WHERE plan > name) FROM names WHERE name IS NOT NULL
  )
  SELECT name, (SELECT coalesce(json_agg(counts), '[]') FROM (${countPlan('name')}) AS counts) AS counts
  FROM (SELECT name FROM names WHERE name IS NOT NULL LIMIT ${PLANS + 1}) AS page`;

@Injectable()
export class PlanQueries {
  constructor(
    private readonly database: Database,
    private readonly tasks: TaskReader,
  ) {}

  @Handles('list_plans')
  async list({ from = '' }: Parsed<'list_plans'>): Promise<Output<'list_plans'>> {
    const rows = await this.database.query<{ name: string; counts: Count[] }>({
      text: PLANS_FROM,
      values: [from],
    });
    const plans = rows.slice(0, PLANS).map(({ name, counts }) => ({ name, ...rollupOf(counts) }));
    return { plans, next: rows[PLANS]?.name };
  }

  /** As in a rollup, a task that was superseded is there as its latest successor. */
  @Handles('get_plan_graph')
  async graph({ plan, cursor, limit = TASKS }: Parsed<'get_plan_graph'>): Promise<Output<'get_plan_graph'>> {
    const rows = await this.database.query<{ state: string }>(listTasksStatement({ plan, cursor }, limit + 1));
    const members = rows.slice(0, limit).map(({ state }) => stateFrom<Task>(state));
    const latest = new Map<string, Task>();
    for (const task of members.toReversed())
      latest.set(task.id, task.superseded_by ? ((await this.tasks.lineage(task.id)).at(-1) as Task) : task);
    const tasks = [...new Map([...latest.values()].map((task) => [task.id, task])).values()].map((task): PlanTask => {
      const { id, title, status, assignee, strikes, depends_on, children, waiting_on } = task;
      return {
        ...{ id, title, status, landing: landingOf(task), assignee, strikes },
        needs: [...new Set([...depends_on, ...children].map((other) => latest.get(other)?.id ?? other))],
        waits: waiting_on.length > 0,
      };
    });
    return { tasks, next_cursor: rows.length > limit ? members.at(-1)?.position : undefined };
  }
}
