import { landingOf } from '@countersign/contracts/landing';
import { renewed } from '@countersign/contracts/lease';
import type { Output, Parsed } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import { type Task, TaskSummary } from '@countersign/contracts/task';
import { heldTaskOf } from '@countersign/domain/access/held-tokens';
import { invalid, notFound } from '@countersign/domain/decision';
import { ownsContract } from '@countersign/domain/standing';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { findTasks } from '../../store/search/task-search';
import { TaskReader } from '../task-reader';
import { Artifacts } from '../../store/artifacts';
import { readCancellation } from '../../store/events';
import { rollupOfParent, rollupOfPlan } from '../../store/tasks/rollups';
import { stateFrom } from '../../store/states';
import { HeartbeatStore } from '../../store/reconciler/heartbeats';

const summaryOf = (task: Task): TaskSummary => TaskSummary.parse({ ...task, landing: landingOf(task) });

const relativesOf = ({ depends_on, dependents, parent, children }: Task): string[] =>
  [...depends_on, ...dependents, ...children].concat(parent ?? []);

/** Every artifact that a task names, and whether it is hidden from the makers. */
function artifactsOf({ verification_steps, claims, regression }: Task): { digest?: string; hidden?: boolean }[] {
  const results = [regression, ...claims.map(({ result }) => result)].filter((result) => result !== undefined);
  return [
    ...verification_steps.filter((step) => 'digest' in step),
    ...claims.flatMap(({ evidence = [] }) => evidence),
    ...results.flatMap(({ report_digest, diff_digest }) => [{ digest: report_digest }, { digest: diff_digest }]),
    ...results.flatMap(({ steps }) => steps.map(({ log_digest, hidden }) => ({ digest: log_digest, hidden }))),
  ];
}

@Injectable()
export class TaskQueries {
  constructor(
    private readonly tasks: TaskReader,
    private readonly artifacts: Artifacts,
    private readonly heartbeats: HeartbeatStore,
  ) {}

  @Handles('get_task')
  async get({ task_id, wait = 0, claim }: Parsed<'get_task'>, { reads }: Call): Promise<Task> {
    const task = await this.tasks.withFoundations(await this.tasks.verdict(reads, task_id, wait, claim));
    const beat = task.lease?.expires_at && (await this.heartbeats.latest(task_id));
    if (task.lease && beat) return { ...task, lease: renewed(task.lease, beat) };
    return task.status === 'cancelled' ? { ...task, cancellation: await readCancellation(reads, task) } : task;
  }

  @Handles('list_tasks')
  async list(filter: Parsed<'list_tasks'>, { reads, caller }: Call): Promise<Output<'list_tasks'>> {
    const { limit = 100, related_to } = filter;
    const related = related_to === undefined ? undefined : relativesOf(await this.tasks.read(reads, related_to));
    const held = heldTaskOf(caller);
    const among = held === undefined ? related : [held];
    const { rows, stoppedAt } = await findTasks(reads, filter, limit + 1, among);
    const tasks = rows.slice(0, limit).map(({ state }) => stateFrom<Task>(state));
    return { tasks: tasks.map(summaryOf), next_cursor: rows.length > limit ? tasks.at(-1)?.position : stoppedAt };
  }

  @Handles('get_lineage')
  async lineage({ task_id }: Parsed<'get_lineage'>, { reads }: Call): Promise<Output<'get_lineage'>> {
    return { tasks: (await this.tasks.lineage(reads, task_id)).map(summaryOf) };
  }

  @Handles('get_rollup')
  async rollup({ parent, plan }: Parsed<'get_rollup'>, { reads }: Call): Promise<Output<'get_rollup'>> {
    if (parent !== undefined && plan === undefined)
      return rollupOfParent(reads, (await this.tasks.read(reads, parent)).id);
    if (plan === undefined || parent !== undefined) return invalid('/parent', 'give either parent or plan');
    return (await rollupOfPlan(reads, plan)) ?? notFound(`There is no plan ${plan}.`);
  }

  @Handles('get_artifact')
  async artifact({ task_id, digest }: Parsed<'get_artifact'>, call: Call): Promise<Output<'get_artifact'>> {
    const task = await this.tasks.read(call.reads, task_id);
    const { hidden } =
      artifactsOf(task).find((artifact) => artifact.digest === digest) ??
      notFound(`${task_id} has no artifact ${digest}.`);
    if (hidden && !(await this.mayReadHidden(task, call))) {
      throw new Problem(
        'E_FORBIDDEN',
        'This belongs to a hidden step. Only an admin, or the assigner who wrote it, can read it, and never a maker.',
      );
    }
    return { digest, text: await this.artifacts.read(digest) };
  }

  /** A repository's default steps reach the task of anyone who creates one, so being its assigner is not enough. */
  private async mayReadHidden(task: Task, { caller, reads }: Call): Promise<boolean> {
    const wroteThem = task.verification_steps.every((step) => !step.hidden || step.author === caller.name);
    if (!wroteThem && !caller.roles.includes('admin')) return false;
    return (
      (await this.tasks.lineage(reads, task.id)).every((relative) => !relative.makers.includes(caller.name)) &&
      ownsContract(task, caller)
    );
  }
}
