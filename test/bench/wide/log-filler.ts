import { equal } from 'node:assert/strict';
import { type Head, seal, type SealedEvent } from '@countersign/audit/chain';
import { newIdempotencyKey } from '@countersign/client/client';
import type { Notice } from '@countersign/contracts/notice';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { rolesIn } from '@countersign/domain/access/membership';
import { decide, type RuleInput, type RuleName } from '@countersign/domain/decide';
import type { State } from '@countersign/domain/decision';
import { emptyInstallation, evolveInstallation, type Installation } from '@countersign/domain/installation';
import { append } from '@countersign/tasks/store/append';
import type { Connections } from '@countersign/tasks/store/database';
import { readHead, readInstallationEvents } from '@countersign/tasks/store/events';
import type { IdempotencyKey } from '@countersign/tasks/store/idempotency';

/**
 * Writes a log without the doors: the rules decide and the store appends, so that it is as valid as any other.
 * It remembers no task past a `flush`, and nothing else may write meanwhile. An actor is in one project.
 */
export class LogFiller implements State {
  now = new Date().toISOString();
  position: number;
  private hash: string;
  private events: SealedEvent[] = [];
  private keys: IdempotencyKey[] = [];
  private readonly tasks = new Map<string, Task>();
  private readonly notices = new Map<string, Notice>();
  private appending: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly database: Connections,
    private flushed: Head,
    readonly installation: Installation,
  ) {
    ({ position: this.position, hash: this.hash } = flushed);
  }

  static async open(database: Connections): Promise<LogFiller> {
    const head = await readHead(database);
    const installation = evolveInstallation(emptyInstallation(), await readInstallationEvents(database, head.position));
    return new LogFiller(database, head, installation);
  }

  task = (id: string) => this.tasks.get(id);
  notice = (id: string) => this.notices.get(id);
  expect() {}
  queued = () => [];

  run<Name extends RuleName>(by: string, name: Name, input: RuleInput<Name>) {
    const answer = this.decide(by, name, input);
    if (answer instanceof Problem) throw answer;
    return answer;
  }

  /** Makes a claim that a gate must refuse. */
  refuse(by: string, claim: RuleInput<'claim_done'>): void {
    equal((this.decide(by, 'claim_done', claim) as Problem).code, 'E_GATE_REFUSED');
  }

  private decide<Name extends RuleName>(by: string, name: Name, input: RuleInput<Name>) {
    const actor = this.installation.actors.get(by);
    const [project = 'default'] = Object.keys(actor?.projects ?? {});
    const roles = actor ? rolesIn(actor, project) : [];
    const caller = { kind: 'token', token_id: by, name: by, roles, project, sight: 'everything' } as const;
    const newTaskId = () => `task-${this.position.toString(36).padStart(6, '0')}`;
    const { decision, answer } = decide({ name, input }, this, { caller, now: this.now, newTaskId });
    for (const event of decision.events) {
      this.events.push(seal(event, this.hash));
      this.hash = this.events.at(-1)!.hash;
    }
    this.position += decision.events.length;
    if (this.installation.actors.has(by)) {
      const outcome = JSON.stringify({ task_id: decision.events[0]?.subject, position: this.position });
      this.keys.push({ actor: by, key: newIdempotencyKey(), fingerprint: this.hash.slice(0, 32), outcome });
    }
    for (const [id, task] of decision.changedTasks) this.tasks.set(id, task);
    for (const [id, notice] of decision.changedNotices) this.notices.set(id, notice);
    return answer;
  }

  /** Answers once the batch before this one is stored, so that the next is decided while Postgres works. */
  async flush(): Promise<void> {
    const [head, tasks] = [this.flushed, [...this.tasks.values()]];
    const changes = {
      events: this.events,
      tasks: tasks.map((task) => ({ task, state: JSON.stringify(task) })),
      claims: tasks.flatMap((task) => task.claims.map((claim) => ({ task, claim }))),
      notices: [...this.notices.values()],
      keys: this.keys,
    };
    this.flushed = { position: this.position, hash: this.hash };
    this.events = [];
    this.keys = [];
    this.tasks.clear();
    this.notices.clear();
    await this.appending;
    this.appending = append(this.database, head, changes).then((outcome) => {
      if (typeof outcome === 'string') throw new Error('Something else wrote to the log while it was being filled.');
    });
    await new Promise(setImmediate);
  }

  async end(): Promise<void> {
    await this.flush();
    await this.appending;
  }
}
