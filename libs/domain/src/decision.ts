import type { Actor, Caller } from '@countersign/contracts/actor';
import type { DomainEvent, EventData, EventType } from '@countersign/contracts/event';
import type { Notice } from '@countersign/contracts/notice';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { evolve } from './evolve';
import { evolveNotice, isAboutNotice } from './evolve-notice';
import { evolveRegistry, type Registry, registryEventTypes } from './registry';

/** The state that a command is decided against. A look-up answers undefined for what does not exist. */
export interface State {
  position: number;
  registry: Registry;
  task(id: string): Task | undefined;
  notice(id: string): Notice | undefined;
  /** Says that these tasks are about to be looked up, so that a store can fetch them together. */
  expect(taskIds: string[]): void;
}

export interface Context {
  caller: Caller;
  now: string;
  newTaskId(): string;
}

/** The events of one command so far, and the state as they would leave it. `State` itself is never changed. */
export class Decision {
  readonly events: DomainEvent[] = [];
  readonly changedTasks = new Map<string, Task>();
  readonly changedNotices = new Map<string, Notice>();
  caller: Caller;
  readonly now: string;
  registry: Registry;

  constructor(
    private readonly state: State,
    private readonly context: Context,
  ) {
    this.caller = context.caller;
    this.now = context.now;
    this.registry = state.registry;
  }

  emit<Type extends EventType>(type: Type, subject: string | undefined, data: EventData<Type>): void {
    const position = this.state.position + this.events.length + 1;
    const event = { type, subject, actor: this.caller.name, time: this.now, position, data } as DomainEvent;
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
    if (registryEventTypes.includes(type)) this.registry = evolveRegistry(this.registry, [event]);
    this.events.push(event);
  }

  /** For a service that carries someone's word: the rules treat them as the caller, and the events are theirs. */
  onBehalfOf<Answer>(person: Caller, act: () => Answer): Answer {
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
    return this.changedTasks.get(id) ?? this.state.task(id);
  }

  task(id: string): Task {
    return this.findTask(id) ?? notFound(`There is no task ${id}.`);
  }

  expect(ids: string[]): void {
    this.state.expect(ids.filter((id) => !this.changedTasks.has(id)));
  }

  tasks(ids: string[]): Task[] {
    this.expect(ids);
    return ids.map((id) => this.task(id));
  }

  findNotice(id: string): Notice | undefined {
    return this.changedNotices.get(id) ?? this.state.notice(id);
  }

  notice(id: string): Notice {
    return this.findNotice(id) ?? notFound(`There is no notice ${id}.`);
  }

  actor(name: string): Actor {
    return this.registry.actors.get(name) ?? notFound(`There is no actor ${name}.`);
  }

  teamOf(name: string): string | undefined {
    return this.registry.actors.get(name)?.team;
  }
}

export function notFound(detail: string): never {
  throw new Problem('E_NOT_FOUND', detail);
}

/** A field that is well formed, and wrong in the light of the state. */
export function invalid(pointer: string, detail: string): never {
  throw new Problem('E_VALIDATION', `${pointer}: ${detail}`, { errors: [{ pointer, detail }] });
}
