import { randomInt } from 'node:crypto';
import { type Head, seal, type SealedEvent } from '@countersign/audit/chain';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { readmit } from '@countersign/domain/access/admit';
import { requireUnexpired } from '@countersign/domain/access/credentials';
import { doorOf } from '@countersign/domain/access/doors';
import { decide } from '@countersign/domain/decide';
import type { Decision } from '@countersign/domain/decision';
import type { Changes } from '../store/append';
import { type Connections, DatabaseUnavailable } from '../store/database';
import { replayTask } from '../store/events';
import { findKeys, type IdempotencyKey, type Key, type StoredOutcome } from '../store/idempotency';
import type { Replica } from './replica';
import type { Origin, Submission } from './submission';
import { WorkingSet } from './working-set';

/** Ids that sort by time keep the indexes' inserts on their last page. */
const newTaskId = (): string => `${Date.now().toString(36)}-${randomInt(36 ** 8, 36 ** 9).toString(36)}`;

const scoped = ({ actor, key }: Key): string => `${actor}\n${key}`;

const keyOf = ({ caller, idempotency }: Origin): Key | undefined =>
  idempotency && { actor: caller.name, key: idempotency.key };

/** Many commands, decided one after another in memory. Nobody is answered until the batch is known to be stored. */
export class Batch {
  head: Head;
  readonly state: WorkingSet;
  /** The commands that wrote events, in order. */
  readonly decided: { decision: Decision; call: Origin }[] = [];
  private readonly events: SealedEvent[] = [];
  private readonly newKeys: IdempotencyKey[] = [];
  private readonly keys = new Map<string, IdempotencyKey>();
  private readonly answers: (() => void)[] = [];

  constructor(
    replica: Replica,
    private readonly database: Connections & { writer: Connections },
  ) {
    this.head = replica.head;
    this.state = new WorkingSet(replica, database.writer);
  }

  /** With `expectRepeats` off, every idempotency key is taken to be new. `hasRepeats` and the append find out if one is not. */
  async decide(submissions: Submission[], now: string, expectRepeats: boolean): Promise<Changes> {
    if (expectRepeats) for (const row of await this.storedKeys(submissions)) this.keys.set(scoped(row), row);
    const inputs = submissions.map(({ command }) => command.input as { task_id?: string; id?: string });
    await this.state.load(inputs.flatMap(({ task_id, id }) => task_id ?? id ?? []));
    for (const submission of submissions) {
      for (let done = false, attempt = 1; !done; attempt++) {
        try {
          this.decideOne(submission, now);
          done = true;
        } catch (thrown) {
          done = await this.recover(submission, thrown, attempt);
        }
      }
    }
    return { events: this.events, keys: this.newKeys, ...this.state.projections() };
  }

  answer(): void {
    for (const answer of this.answers) answer();
  }

  /** Only a command that wrote nothing needs this look-up: any other stores its key, which Postgres refuses twice. */
  async hasRepeats(submissions: Submission[]): Promise<boolean> {
    return (await this.storedKeys(submissions)).length > 0;
  }

  /** Of the keys that the batch does not know yet. */
  private async storedKeys(submissions: Submission[]): Promise<IdempotencyKey[]> {
    const unknown = submissions.flatMap(({ call }) => keyOf(call) ?? []).filter((key) => !this.keys.has(scoped(key)));
    return unknown.length > 0 ? findKeys(this.database.writer, unknown) : [];
  }

  /** Answers whether the command is finished with. One that fails, fails alone. */
  private async recover({ reject }: Submission, thrown: unknown, attempt: number): Promise<boolean> {
    try {
      await this.state.loadFor(thrown, attempt);
      return false;
    } catch (error) {
      if (error instanceof DatabaseUnavailable) throw error;
      this.answers.push(() => reject(error));
      return true;
    }
  }

  private decideOne({ command, call, resolve, reject }: Submission, now: string): void {
    requireUnexpired(this.state.installation, call.caller, now);
    const placed = call.place?.(this.state, { caller: call.caller, now, newTaskId }) ?? call.caller;
    const caller = readmit(this.state.installation, placed, doorOf(command.name));
    const key = keyOf(call);
    const earlier = key && this.keys.get(scoped(key));
    if (earlier && earlier.fingerprint !== call.idempotency?.fingerprint) {
      throw new Problem(
        'E_IDEMPOTENCY_CONFLICT',
        `The key ${earlier.key} was used for a different request. Use a new key.`,
      );
    }
    if (earlier)
      return void this.answers.push(() => resolve(this.replay(JSON.parse(earlier.outcome) as StoredOutcome)));

    const { decision, answer } = decide(command, this.state, { caller, now, newTaskId });
    if (decision.events.length > 0) this.record(decision, call, answer);
    this.answers.push(() => (answer instanceof Problem ? reject(answer) : resolve(answer)));
  }

  private record(decision: Decision, call: Origin, answer: object): void {
    // Sealing refuses an event that is too large, so it comes before anything of the batch changes.
    let { hash } = this.head;
    const sealed = decision.events.map((event) => {
      const next = seal(event, hash, call.traceparent);
      hash = next.hash;
      return next;
    });
    for (const event of sealed) this.events.push(event);
    this.state.adopt(decision);
    this.head = { position: this.state.position, hash };
    this.decided.push({ decision, call });
    if (!call.idempotency) return;
    const row = {
      actor: call.caller.name,
      ...call.idempotency,
      outcome: JSON.stringify(this.outcomeOf(decision, answer)),
    };
    this.newKeys.push(row);
    this.keys.set(scoped(row), row);
  }

  private outcomeOf(decision: Decision, answer: object): StoredOutcome {
    if (answer instanceof Problem) return { problem: answer.details };
    const { id } = answer as Task;
    return decision.changedTasks.has(id) ? { task_id: id, position: this.head.position } : { answer };
  }

  private async replay(outcome: StoredOutcome): Promise<unknown> {
    if ('problem' in outcome) throw Problem.from(outcome.problem);
    return 'answer' in outcome ? outcome.answer : replayTask(this.database, outcome.task_id, outcome.position);
  }
}
