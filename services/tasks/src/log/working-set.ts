import type { Notice } from '@countersign/contracts/notice';
import type { Task } from '@countersign/contracts/task';
import type { Decision, State } from '@countersign/domain/decision';
import type { Installation } from '@countersign/domain/installation';
import type { Queue } from '@countersign/domain/queue';
import type { Changes } from '../store/append';
import type { Connections } from '../store/database';
import { countedClaims } from '../store/projections';
import { readNotices, readTasks, readWaitedOn } from '../store/states';
import { QueueFronts } from './queue-fronts';
import type { Replica } from './replica';

const SHALLOW_ATTEMPTS = 3;

/** The rules do no I/O. When one asks for what is not in memory, it is stopped, and run again once that is loaded. */
class NotLoaded {
  constructor(
    readonly taskIds: string[],
    readonly noticeIds: string[] = [],
    readonly queue?: Queue,
  ) {}
}

/** The state that one batch is decided against: the replica's, with the batch's own changes on top. */
export class WorkingSet implements State {
  position: number;
  installation: Installation;
  /** As stored. Undefined for what is known not to exist. */
  private readonly stored = new Map<string, Task | undefined>();
  private readonly storedNotices = new Map<string, Notice | undefined>();
  private readonly changed = new Map<string, Task>();
  private readonly changedNotices = new Map<string, Notice>();
  private fronts?: QueueFronts;

  constructor(
    private readonly replica: Replica,
    private readonly database: Connections,
  ) {
    this.position = replica.head.position;
    this.installation = replica.installation;
  }

  task(id: string): Task | undefined {
    if (!this.has(id)) throw new NotLoaded([id]);
    return this.changed.get(id) ?? this.stored.get(id);
  }

  notice(id: string): Notice | undefined {
    if (!this.changedNotices.has(id) && !this.storedNotices.has(id)) throw new NotLoaded([], [id]);
    return this.changedNotices.get(id) ?? this.storedNotices.get(id);
  }

  expect(taskIds: string[]): void {
    if (!taskIds.every((id) => this.has(id))) throw new NotLoaded(taskIds);
  }

  *queued(queue: Queue): Generator<Task> {
    const { tasks = [], isWhole = false } = this.fronts?.of(queue, this.changed) ?? {};
    yield* tasks;
    if (!isWhole) throw new NotLoaded([], [], queue);
  }

  /** Loads what a thrown value asks for, or throws it again when it is any other failure. */
  async loadFor(thrown: unknown, attempt: number): Promise<void> {
    if (!(thrown instanceof NotLoaded)) throw thrown;
    if (thrown.queue) return this.loadMoreOf(thrown.queue);
    // A rule that follows a chain asks for one link at a time, and would start over for each.
    const taskIds = attempt > SHALLOW_ATTEMPTS ? await readWaitedOn(this.database, thrown.taskIds) : thrown.taskIds;
    await this.load(taskIds, thrown.noticeIds);
  }

  async load(taskIds: string[], noticeIds: string[] = []): Promise<void> {
    const missing = taskIds.filter((id) => !this.has(id));
    const tasks = missing.length > 0 ? await readTasks(this.database, missing) : [];
    for (const id of missing) this.stored.set(id, undefined);
    for (const { task } of tasks) this.stored.set(task.id, task);
    const notices = noticeIds.length > 0 ? await readNotices(this.database, noticeIds) : [];
    for (const id of noticeIds) this.storedNotices.set(id, undefined);
    for (const notice of notices) this.storedNotices.set(notice.id, notice);
  }

  adopt(decision: Decision): void {
    this.position += decision.events.length;
    this.installation = decision.installation;
    for (const [id, task] of decision.changedTasks) this.changed.set(id, task);
    for (const [id, notice] of decision.changedNotices) this.changedNotices.set(id, notice);
  }

  projections(): Pick<Changes, 'tasks' | 'claims' | 'notices'> {
    const tasks = [...this.changed.values()];
    return {
      tasks: tasks.map((task) => ({ task, state: JSON.stringify(task) })),
      claims: tasks.flatMap((task) => {
        const before = this.stored.get(task.id)?.claims;
        return countedClaims(task)
          .filter((claim, index) => claim !== before?.[index])
          .map((claim) => ({ task, claim }));
      }),
      notices: [...this.changedNotices.values()],
    };
  }

  /** Postgres may be ahead of this replica. The batch is then not stored, and is decided again. */
  private async loadMoreOf(queue: Queue): Promise<void> {
    this.fronts ??= new QueueFronts(this.database);
    for (const task of await this.fronts.extend(queue)) if (!this.has(task.id)) this.stored.set(task.id, task);
  }

  private has(id: string): boolean {
    if (this.changed.has(id) || this.stored.has(id)) return true;
    const cached = this.replica.cached(id);
    if (cached) this.stored.set(id, cached);
    return cached !== undefined;
  }
}
