import type { Caller, Identity, Person } from '@countersign/contracts/actor';
import type { DomainEvent, EventData, EventType } from '@countersign/contracts/event';
import type { Notice } from '@countersign/contracts/notice';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { evolve } from './evolve';
import { evolveNotice, isAboutNotice } from './evolve-notice';
import { evolveInstallation, type Installation, installationEventTypes } from './installation';
import type { Queue } from './queue';
import { type Registry, registryOf } from './registry';

/** The state that a command is decided against. A look-up answers undefined for what does not exist. */
export interface State {
  position: number;
  installation: Installation;
  task(id: string): Task | undefined;
  notice(id: string): Notice | undefined;
  /** Says that these tasks are about to be looked up, so that a store can fetch them together. */
  expect(taskIds: string[]): void;
  /** The tasks in a queue, in the order in which they are handed out. */
  queued(queue: Queue): Iterable<Task>;
}

export interface Context {
  caller: Caller;
  now: string;
  newTaskId(): string;
}

/**
 * The events of one command so far, and the state as they would leave it. `State` itself is never changed.
 * A command is decided in one project, and finds no task, notice, repository or actor of another.
 */
export class Decision {
  readonly events: DomainEvent[] = [];
  readonly changedTasks = new Map<string, Task>();
  readonly changedNotices = new Map<string, Notice>();
  caller: Person;
  readonly project: string;
  readonly now: string;
  /** Only the rules for projects, actors and pools, and those that keep a name unique, look beyond `registry`. */
  installation: Installation;

  constructor(
    private readonly state: State,
    private readonly context: Context,
  ) {
    this.caller = context.caller;
    this.project = context.caller.project;
    this.now = context.now;
    this.installation = state.installation;
  }

  /** Who made the call, also while it is decided on behalf of another. */
  get identity(): Identity {
    return this.context.caller;
  }

  get installationBefore(): Installation {
    return this.state.installation;
  }

  get registry(): Registry {
    return registryOf(this.installation, this.project);
  }

  emit<Type extends EventType>(type: Type, subject: string | undefined, data: EventData<Type>): void {
    const position = this.state.position + this.events.length + 1;
    const { project, caller, now: time } = this;
    const event = { type, project, subject, actor: caller.name, time, position, data } as DomainEvent;
    if (subject !== undefined) {
      this.changedTasks.set(subject, evolve(type === 'task.created' ? undefined : this.findTask(subject), event));
    }
    if (isAboutNotice(event)) {
      const id = event.data.notice_id;
      this.changedNotices.set(
        id,
        evolveNotice(event.type === 'notice.opened' ? undefined : this.findNotice(id), event),
      );
    }
    if (installationEventTypes.includes(type)) this.installation = evolveInstallation(this.installation, [event]);
    this.events.push(event);
  }

  /** For a service that carries someone's word: the rules treat them as the caller, and the events are theirs. */
  onBehalfOf<Answer>(person: Person, act: () => Answer): Answer {
    this.caller = person;
    try {
      return act();
    } finally {
      this.caller = this.context.caller;
    }
  }

  newTaskId(): string {
    return this.context.newTaskId();
  }

  findTask(id: string): Task | undefined {
    return this.changedTasks.get(id) ?? this.ifOwn(this.state.task(id));
  }

  /** Ids are unique across projects, since a task's address names none. */
  isTaken(id: string): boolean {
    return this.changedTasks.has(id) || this.state.task(id) !== undefined;
  }

  task(id: string): Task {
    return this.findTask(id) ?? notFound(`There is no task ${id}.`);
  }

  expect(ids: string[]): void {
    this.state.expect(ids.filter((id) => !this.changedTasks.has(id)));
  }

  /** As the queue was before this command. */
  queued(labels: string[]): Iterable<Task> {
    return this.state.queued({ project: this.project, labels });
  }

  tasks(ids: string[]): Task[] {
    this.expect(ids);
    return ids.map((id) => this.task(id));
  }

  findNotice(id: string): Notice | undefined {
    return this.changedNotices.get(id) ?? this.ifOwn(this.state.notice(id));
  }

  notice(id: string): Notice {
    return this.findNotice(id) ?? notFound(`There is no notice ${id}.`);
  }

  teamOf(name: string): string | undefined {
    return this.registry.actors.get(name)?.team;
  }

  private ifOwn<Owned extends { project: string }>(found: Owned | undefined): Owned | undefined {
    return found?.project === this.project ? found : undefined;
  }
}

export function notFound(detail: string): never {
  throw new Problem('E_NOT_FOUND', detail);
}

/** A field that is well formed, and wrong in the light of the state. */
export function invalid(pointer: string, detail: string): never {
  throw new Problem('E_VALIDATION', `${pointer}: ${detail}`, { errors: [{ pointer, detail }] });
}
