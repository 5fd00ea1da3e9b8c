import { landingOf } from '@countersign/contracts/landing';
import type { Output, Parsed } from '@countersign/contracts/operations';
import type { PlanTask } from '@countersign/contracts/operations/inspector';
import type { Task } from '@countersign/contracts/task';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { TaskReader } from '../task-reader';
import { findTasks } from '../../store/search/task-search';
import { listPlans } from '../../store/tasks/rollups';
import { stateFrom } from '../../store/states';

const PLANS = 50;
const TASKS = 200;

@Injectable()
export class PlanQueries {
  constructor(private readonly tasks: TaskReader) {}

  @Handles('list_plans')
  async list({ from = '' }: Parsed<'list_plans'>, { reads }: Call): Promise<Output<'list_plans'>> {
    const plans = await listPlans(reads, from, PLANS + 1);
    return { plans: plans.slice(0, PLANS), next: plans[PLANS]?.name };
  }

  /** As in a rollup, a task that was superseded is there as its latest successor. */
  @Handles('get_plan_graph')
  async graph(
    { plan, cursor, limit = TASKS }: Parsed<'get_plan_graph'>,
    { reads }: Call,
  ): Promise<Output<'get_plan_graph'>> {
    const { rows } = await findTasks(reads, { plan, cursor }, limit + 1);
    const members = rows.slice(0, limit).map(({ state }) => stateFrom<Task>(state));
    const latest = new Map<string, Task>();
    for (const task of members.toReversed())
      latest.set(task.id, task.superseded_by ? ((await this.tasks.lineage(reads, task.id)).at(-1) as Task) : task);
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
