import type { Task } from '@countersign/contracts/task';
import { notFound } from '@countersign/domain/decision';
import { Injectable } from '@nestjs/common';
import { Replica } from './replica';
import { Watchers } from './watchers';
import { Writer } from './writer';

@Injectable()
export class TaskReader {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly watchers: Watchers,
  ) {}

  /** A query has synced the replica at the door, so for a query this is current. */
  async read(id: string): Promise<Task> {
    return (await this.replica.task(id)) ?? notFound(`There is no task ${id}.`);
  }

  /** For a command's handler that needs the task before it submits. */
  async current(id: string): Promise<Task> {
    await this.writer.sync();
    return this.read(id);
  }

  /** The chain of tasks that supersede each other, oldest first. */
  async lineage(id: string): Promise<Task[]> {
    const task = await this.read(id);
    const chain = [task];
    for (let first = task; first.supersedes;) chain.unshift((first = await this.read(first.supersedes)));
    for (let last = task; last.superseded_by;) chain.push((last = await this.read(last.superseded_by)));
    return chain;
  }

  waitWhile(id: string, seconds: number, pending: (task: Task) => boolean): Promise<Task> {
    return this.watchers.until(
      id,
      seconds,
      () => this.read(id),
      (task) => !pending(task),
    );
  }

  /** Waits while a claim is open: the one with this number, or else the latest. */
  verdict(id: string, seconds: number, claim?: number): Promise<Task> {
    return this.waitWhile(
      id,
      seconds,
      (task) => task.claims.at(claim === undefined ? -1 : claim - 1)?.status === 'open',
    );
  }
}
