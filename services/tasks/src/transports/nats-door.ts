import type { Identity, ServiceRole } from '@countersign/contracts/actor';
import { parse } from '@countersign/contracts/parse';
import { Problem } from '@countersign/contracts/problem';
import { sentOn, subjects } from '@countersign/contracts/subjects';
import { type Call, Envelope, type Outcome } from '@countersign/messaging/envelope';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import type { JsMsg } from '@nats-io/jetstream';
import type { Msg, Subscription } from '@nats-io/transport-node';
import { Controller, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Replica } from '../log/replica';
import { asProblem } from '../access/as-problem';
import { Authenticator } from '../access/authenticator';
import { Calls } from '../access/calls';
import { parseJson } from './json';
import { isInboxFor, repliesTo } from './nats-replies';

/** An idempotency key makes a replayed command harmless. This bounds the rest, and leaves room for skew and an outage. */
const FRESH_DAYS = 7;

type Message = Pick<Msg, 'subject' | 'data' | 'headers' | 'reply'>;

interface Opened {
  identity: Identity;
  calls: Call[];
  reply: (outcome: Outcome) => void;
}

@Controller()
export class NatsDoor implements OnApplicationBootstrap, OnModuleDestroy {
  private subscriptions: Subscription[] = [];
  private readonly serving = new Set<Promise<void>>();

  constructor(
    private readonly nats: Nats,
    private readonly authenticator: Authenticator,
    private readonly calls: Calls,
    private readonly replica: Replica,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const callback = (error: Error | null, message: Msg): void => {
      if (error) return log.error({ err: error }, 'a subscription failed');
      const serving = this.serveRequest(message).finally(() => this.serving.delete(serving));
      this.serving.add(serving);
    };
    const { connection } = this.nats;
    const heard = [subjects.requests, subjects.from('*', subjects.requests), subjects.services];
    this.subscriptions = heard.map((subject) => connection.subscribe(subject, { queue: 'tasks', callback }));
    await connection.flush();
  }

  onModuleDestroy(): void {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.serving);
  }

  /** Durable calls run one after another, in the stream's order, and never wait. A passing failure has them come again. */
  @EventPattern(subjects.commands)
  async serveDurable({ subject, data, headers }: JsMsg): Promise<void> {
    const opened = await this.open({ subject, data, headers }, (problem) => problem.retryable);
    for (const call of opened?.calls ?? []) {
      const { wait, ...input } = (call.input ?? {}) as { wait?: unknown };
      const outcome = await this.outcomeOf(wait === undefined ? call : { ...call, input }, (opened as Opened).identity);
      if ('problem' in outcome && outcome.problem.code === 'E_UNAVAILABLE') throw Problem.from(outcome.problem);
      opened?.reply(outcome);
    }
  }

  private async serveRequest(message: Msg): Promise<void> {
    const opened = await this.open(message, () => false);
    if (!opened) return;
    const { identity, calls, reply } = opened;
    const refusal = this.calls.heldInput.take(identity.name, message.data.length);
    if (refusal) return calls.forEach(({ id }) => reply({ id, problem: refusal.details }));
    await Promise.all(calls.map(async (call) => reply(await this.outcomeOf(call, identity))));
    this.calls.heldInput.release(identity.name, message.data.length);
  }

  /** A message that is malformed or forged is answered where it says how, logged, and dropped. */
  private async open(message: Message, tryAgain: (problem: Problem) => boolean): Promise<Opened | undefined> {
    const { user, subject } = sentOn(message.subject);
    const { data, headers } = message;
    let inbox = isInboxFor(user, message.reply) ? message.reply : undefined;
    let calls: Call[] = [];
    try {
      const body = parseJson(data) as Partial<Envelope> | null;
      if (typeof body?.reply_to === 'string' && isInboxFor(user, body.reply_to)) inbox = body.reply_to;
      const envelope = parse(Envelope, body);
      calls = envelope.calls;
      const identity = serviceOn(message.subject) ?? (await this.authenticator.signature({ subject, data, headers }));
      checkEnvelope(envelope, user);
      return { identity, calls, reply: this.repliesTo(inbox) };
    } catch (error) {
      const problem = asProblem(error);
      if (tryAgain(problem)) throw problem;
      log.warn({ subject: message.subject, code: problem.code, detail: problem.message }, 'a message was refused');
      const reply = this.repliesTo(inbox);
      for (const id of calls.length > 0 ? calls.map((call) => call.id) : [undefined])
        reply({ id, problem: problem.details });
      return undefined;
    }
  }

  private repliesTo(inbox: string | undefined): Opened['reply'] {
    return repliesTo(this.nats.connection, inbox, (result) => this.replica.json(result));
  }

  private async outcomeOf({ id, operation, input, traceparent }: Call, identity: Identity): Promise<Outcome> {
    try {
      return {
        id,
        result: await this.calls.run({ operation, input, identity, key: id, traceparent: traceparent ?? undefined }),
      };
    } catch (error) {
      return { id, problem: asProblem(error).details };
    }
  }
}

function serviceOn(subject: string): Identity | undefined {
  const [, area, service, pool] = subject.split('.');
  if (area !== 'services') return undefined;
  if (service === 'verifier' && pool !== undefined) return { kind: 'pool', name: `verifier:${pool}`, pool };
  return { kind: 'service', name: `service:${service}` as ServiceRole };
}

function checkEnvelope({ issued_at, reply_to }: Envelope, user: string | undefined): void {
  if (typeof reply_to === 'string' && !isInboxFor(user, reply_to))
    throw new Problem('E_MALFORMED', `reply_to must be a subject under ${subjects.inbox(user ?? 'YOUR-NATS-USER')}.`);
  if (Math.abs(Date.now() - Date.parse(issued_at)) > FRESH_DAYS * 86_400_000) {
    throw new Problem(
      'E_UNAUTHENTICATED',
      `issued_at is more than ${FRESH_DAYS} days from now. Sign the message again.`,
    );
  }
}
