import type { KeyObject } from 'node:crypto';
import { limits } from '@countersign/contracts/limits';
import { Problem } from '@countersign/contracts/problem';
import { subjects } from '@countersign/contracts/subjects';
import { isJwt, signingKey, tokenId } from '@countersign/contracts/token';
import { Batcher, ITEM_BYTES } from '@countersign/messaging/batcher';
import { connectNats } from '@countersign/messaging/connect';
import type { Call, Outcomes } from '@countersign/messaging/envelope';
import { KEY_HEADER, SIGNATURE_HEADER, signMessage } from '@countersign/messaging/signing';
import { createInbox, headers, type Msg, type MsgHdrs, type NatsConnection } from '@nats-io/transport-node';
import { type CallOptions, Client, type Request, type Transport } from './client';
import type { TokenSource } from './token-source';

interface Pending {
  id: string;
  json: string;
  /** The numbers of the messages that it went out in, in this attempt and in those that ran out of time. */
  messages: number[];
  /** The connection on which JetStream acknowledged a durable call. */
  storedOn?: string;
  settle(error: Problem | undefined, result?: unknown): void;
}

interface Route {
  subject: string;
  /** Without one the calls are unsigned, as those of Countersign's own services are. */
  token?: TokenSource;
  closeConnection?: boolean;
}

const NO_RESPONDERS = 503;
const TIMEOUT_SECONDS = 5;
/** How many times longer a durable call waits while it is known to be in the queue. */
const QUEUED_TIMEOUTS = 6;

const closed = (): Problem => new Problem('E_INTERNAL', 'The NATS connection is closed.');

class NatsTransport implements Transport {
  private readonly inbox: string;
  private signer?: { token: string; id: string; key: KeyObject };
  private readonly batcher = new Batcher<Pending>((calls) => this.publish(calls));
  /** The unanswered calls of each message, by the number that ends its reply subject. */
  private readonly sent = new Map<number, Set<Pending>>();
  /** Behind a backlog every attempt is answered late, so a repeat takes the answer to any earlier one. */
  private readonly unanswered = new WeakMap<Request, number[]>();
  private lastAnswered = 0;
  private messages = 0;

  constructor(
    private readonly nats: NatsConnection,
    private readonly route: Route,
  ) {
    this.inbox = createInbox((nats as { options?: { inboxPrefix?: string } }).options?.inboxPrefix);
    nats.subscribe(`${this.inbox}.*`, { callback: (error, message) => void (error ?? this.receive(message)) });
  }

  send(request: Request): Promise<unknown> {
    const { token } = this.route;
    if (typeof token !== 'function') return this.enqueue(request, token);
    return Promise.resolve(token()).then((present) => this.enqueue(request, present));
  }

  private signWith(token: string): void {
    if (isJwt(token))
      throw new Problem(
        'E_UNAUTHENTICATED',
        'A JWT cannot sign a NATS call. Give exchangedToken(client) as the token.',
      );
    this.signer = { token, id: tokenId(token), key: signingKey(token) };
  }

  private enqueue(request: Request, token?: string): Promise<unknown> {
    const { operation, input, key: id, traceparent, timeoutMs } = request;
    return new Promise((resolve, reject) => {
      if (token && token !== this.signer?.token) this.signWith(token);
      const json = JSON.stringify({ id, operation, input, traceparent } satisfies Call);
      const bytes = Buffer.byteLength(json);
      if (bytes > ITEM_BYTES) {
        throw new Problem(
          'E_TOO_LARGE',
          `A NATS message may hold at most ${limits.natsMessageBytes} bytes. Send this over HTTP.`,
        );
      }
      let timeouts = 0;
      const timer = setTimeout(() => {
        if (++timeouts < QUEUED_TIMEOUTS && this.isQueued(call)) return void timer.refresh();
        this.unanswered.set(request, call.messages);
        call.settle(new Problem('E_UNAVAILABLE', 'tasks did not answer in time.'));
      }, timeoutMs);
      const call: Pending = {
        id,
        json,
        messages: [],
        settle: (error, result) => {
          clearTimeout(timer);
          for (const message of call.messages) {
            const calls = this.sent.get(message);
            if (calls?.delete(call) && calls.size === 0) this.sent.delete(message);
          }
          if (error) reject(error);
          else resolve(result);
        },
      };
      for (const message of this.unanswered.get(request) ?? []) this.expect(message, call);
      this.batcher.add(call, bytes);
    });
  }

  async close(): Promise<void> {
    if (this.route.closeConnection) await this.nats.close();
    for (const calls of this.sent.values()) for (const call of calls) call.settle(closed());
  }

  private expect(message: number, call: Pending): void {
    call.messages.push(message);
    this.sent.set(message, (this.sent.get(message) ?? new Set<Pending>()).add(call));
  }

  /** Whether JetStream holds the call and nothing says that it was lost. A repeat would only make the queue longer. */
  private isQueued({ messages, storedOn }: Pending): boolean {
    return storedOn === this.connectionId() && this.lastAnswered <= (messages.at(-1) ?? 0);
  }

  private connectionId(): string {
    return `${this.nats.info?.server_id}:${this.nats.info?.client_id}`;
  }

  private publish(calls: Pending[]): void {
    if (this.nats.isClosed() || this.nats.isDraining()) return calls.forEach((call) => call.settle(closed()));
    const reply = `${this.inbox}.${++this.messages}`;
    for (const call of calls) this.expect(this.messages, call);
    const list = calls.map((call) => call.json).join(',');
    const body = Buffer.from(`{"issued_at":"${new Date().toISOString()}","reply_to":"${reply}","calls":[${list}]}`);
    this.nats.publish(this.route.subject, body, { reply, headers: this.signature(body) });
  }

  private signature(body: Buffer): MsgHdrs | undefined {
    if (!this.signer) return undefined;
    const signature = headers();
    signature.set(KEY_HEADER, this.signer.id);
    signature.set(SIGNATURE_HEADER, signMessage(this.signer.key, this.route.subject, body));
    return signature;
  }

  private receive(message: Msg): void {
    const number = Number(message.subject.slice(this.inbox.length + 1));
    const calls = this.sent.get(number) ?? new Set<Pending>();
    const failAll = (problem: Problem): void => calls.forEach((call) => call.settle(problem));
    if (message.headers?.code === NO_RESPONDERS)
      return failAll(new Problem('E_UNAVAILABLE', 'No tasks service is listening.'));
    // JetStream's acknowledgement of a durable command arrives here too. It has no outcomes, and is not acceptance.
    const { outcomes, seq } = message.json<Partial<Outcomes> & { seq?: number }>();
    if (seq) for (const call of calls) call.storedOn = this.connectionId();
    if (!outcomes) return;
    this.lastAnswered = number;
    for (const outcome of outcomes) {
      if ('result' in outcome) withId(calls, outcome.id)?.settle(undefined, outcome.result);
      else if (outcome.id === undefined) failAll(Problem.from(outcome.problem));
      else withId(calls, outcome.id)?.settle(Problem.from(outcome.problem));
    }
  }
}

/** Outcomes mostly come in the order of their calls, so the search ends at once. */
function withId(calls: Set<Pending>, id: string): Pending | undefined {
  for (const call of calls) if (call.id === id) return call;
  return undefined;
}

export interface NatsOptions extends CallOptions {
  url: string;
  token: TokenSource;
  /** Send through JetStream, where calls wait in order while tasks is down. The default is request and reply. */
  durable?: boolean;
}

export async function natsClient({ url, token, durable, ...defaults }: NatsOptions): Promise<Client> {
  const route = { subject: durable ? subjects.commands : subjects.requests, token, closeConnection: true };
  return new Client(new NatsTransport(await connectNats(url), route), { timeoutSeconds: TIMEOUT_SECONDS, ...defaults });
}

/** The client of one of Countersign's own services, on the subject that only its NATS user may publish to. */
export const serviceClient = (nats: NatsConnection, subject: string): Client =>
  new Client(new NatsTransport(nats, { subject }), { timeoutSeconds: TIMEOUT_SECONDS });
