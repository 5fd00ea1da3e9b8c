import { GENESIS_HASH, type Head, unseal } from '@countersign/audit/chain';
import type { Task } from '@countersign/contracts/task';
import { emptyInstallation, evolveInstallation, type Installation } from '@countersign/domain/installation';
import { type Registry, registryOf } from '@countersign/domain/registry';
import { Injectable } from '@nestjs/common';
import type { Changes } from '../store/append';
import { Database } from '../store/database';
import { readHead, readInstallationEvents, readTouched } from '../store/events';
import { readTasks } from '../store/states';
import { Outbox } from './outbox';
import { TaskCache } from './task-cache';
import { Watchers } from './watchers';

/** Further behind than this, starting afresh is cheaper than catching up. */
const CATCH_UP_EVENTS = 20_000;

/** What this replica knows of the log as of `head`: the installation, and the tasks in recent use. Only the writer moves it. */
@Injectable()
export class Replica {
  head: Head = { position: 0, hash: GENESIS_HASH };
  installation: Installation = emptyInstallation();
  readonly outbox = new Outbox();
  private readonly tasks = new TaskCache();

  constructor(
    private readonly database: Database,
    private readonly watchers: Watchers,
  ) {}

  /** That of the project which a caller, a task, a notice or a repository is in. */
  registryOf({ project }: { project: string }): Registry {
    return registryOf(this.installation, project);
  }

  cached(id: string): Task | undefined {
    return this.tasks.get(id)?.task;
  }

  /** An answer as JSON. Most answers are a task whose JSON was just made for the store. */
  json(answer: unknown): string {
    const stored = answer === null ? undefined : this.tasks.get((answer as Task).id);
    return stored && stored.task === answer ? stored.state : JSON.stringify(answer);
  }

  /** The task as of `head` or later. */
  async task(id: string): Promise<Task | undefined> {
    return this.cached(id) ?? (await readTasks(this.database, [id]))[0]?.task;
  }

  advance(head: Head, installation: Installation, { events, tasks: changed }: Changes): void {
    this.head = head;
    this.installation = installation;
    this.outbox.add(events);
    this.tasks.update(changed);
    this.watchers.wake(changed.map(({ task }) => task.id));
  }

  /** Takes in what other replicas have appended. Answers whether there was anything. */
  async catchUp(): Promise<boolean> {
    const [known, ...rows] = await readTouched(this.database.writer, this.head.position, CATCH_UP_EVENTS);
    // The head is gone or differs when the database was restored, or failed over to a standby that lagged.
    if (known?.hash !== this.head.hash || rows.length + 1 === CATCH_UP_EVENTS) return this.startAfresh();
    const last = rows.at(-1);
    if (!last) return false;
    // An event about neither a task nor the installation is rare. It may be a repair, which outdates any cached task.
    if (rows.some(({ task_id, event }) => task_id === null && event === null)) return this.startAfresh();
    const installationEvents = rows.flatMap(({ event }) => (event === null ? [] : unseal(event)));
    const touched = rows.flatMap(({ task_id }) => task_id ?? []);
    if (installationEvents.length > 0) this.installation = evolveInstallation(this.installation, installationEvents);
    this.head = { position: last.position, hash: last.hash };
    this.outbox.clear();
    this.tasks.forget(touched);
    this.watchers.wake(touched);
    return true;
  }

  private async startAfresh(): Promise<boolean> {
    const head = await readHead(this.database.writer);
    if (head.hash === this.head.hash) return false;
    this.installation = evolveInstallation(
      emptyInstallation(),
      await readInstallationEvents(this.database.writer, head.position),
    );
    this.head = head;
    this.outbox.clear();
    this.tasks.clear();
    this.watchers.wakeAll();
    return true;
  }
}
