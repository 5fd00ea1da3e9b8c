import { sees } from '@countersign/contracts/actor';
import { PROGRESS_MS } from '@countersign/contracts/progress';
import type { Task } from '@countersign/contracts/task';
import { notFound } from '@countersign/domain/decision';
import { openRun } from '@countersign/domain/dispatch';
import { foundationsOf } from '@countersign/domain/foundations';
import { BEFORE_CLAIM } from '@countersign/domain/guards';
import { Injectable } from '@nestjs/common';
import { Progress } from '../store/pools/progress';
import type { Reads } from '../store/reads';
import { Replica } from '../log/replica';
import { Watchers } from '../log/watchers';
import { Writer } from '../log/writer';

type Seeing = Pick<Reads, 'sight'>;

/** Such a run reports no progress, so under a backlog of them none is looked for. */
const isOnlyHttp = ({ repository, verify_by, verification_steps }: Task): boolean =>
  !repository && verify_by === 'steps' && verification_steps.every((step) => 'type' in step && step.type === 'http');

/** Reads single tasks for a caller. They come from the replica's memory where it has them, so `Reads` cannot confine them. */
@Injectable()
export class TaskReader {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly watchers: Watchers,
    private readonly progress: Progress,
  ) {}

  /** A task outside the caller's projects is like one that does not exist. */
  async find({ sight }: Seeing, id: string): Promise<Task | undefined> {
    const task = await this.replica.task(id);
    return task && sees(sight, task.project) ? task : undefined;
  }

  /** A query has synced the replica at the door, so for a query this is current. */
  async read(reads: Seeing, id: string): Promise<Task> {
    return (await this.find(reads, id)) ?? notFound(`There is no task ${id}.`);
  }

  /** For a command's handler that needs the task before it submits. */
  async current(reads: Seeing, id: string): Promise<Task> {
    await this.writer.sync();
    return this.read(reads, id);
  }

  /** The chain of tasks that supersede each other, oldest first. */
  async lineage(reads: Seeing, id: string): Promise<Task[]> {
    const task = await this.read(reads, id);
    const chain = [task];
    for (let first = task; first.supersedes;) chain.unshift((first = await this.read(reads, first.supersedes)));
    for (let last = task; last.superseded_by;) chain.push((last = await this.read(reads, last.superseded_by)));
    return chain;
  }

  /** Adds what a maker must start from, while there is work to do. */
  async withFoundations(task: Task): Promise<Task> {
    const isWorkable = BEFORE_CLAIM.includes(task.status) || task.status === 'awaiting_approval';
    const builds_on = isWorkable ? await foundationsOf(task, (id) => this.read({ sight: [task.project] }, id)) : [];
    return builds_on.length > 0 ? { ...task, builds_on } : task;
  }

  waitWhile(reads: Seeing, id: string, seconds: number, pending: (task: Task) => boolean): Promise<Task> {
    return this.watchers.until(
      id,
      seconds,
      () => this.read(reads, id),
      (task) => !pending(task),
    );
  }

  /**
   * Waits while a claim is open: the one with this number, or else the latest. Whoever has just made it hears at once that
   * it is deferred. A run that goes on is given with its progress.
   */
  async verdict(reads: Seeing, id: string, seconds: number, claim?: number, isJustMade = false): Promise<Task> {
    const task = await this.waitWhile(reads, id, seconds, ({ claims }) => {
      const { status, deferred } = claims.at(claim === undefined ? -1 : claim - 1) ?? {};
      return status === 'open' && !(isJustMade && deferred);
    });
    const run = openRun(task);
    if (!run || Date.now() - Date.parse(run.started_at) < PROGRESS_MS || isOnlyHttp(task)) return task;
    const heard = await this.progress.read(task.pool, { task_id: id, ...run });
    return heard?.fresh ? { ...task, progress: heard.progress } : task;
  }
}
