import { setTimeout as sleep } from 'node:timers/promises';
import { type Consumer, type ConsumerInfo, type ConsumerMessages, jetstream, type JsMsg } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import { isNotFound } from './not-found';

/** A message that shows no sign of life for this long goes to another consumer. */
export const LEASE_MS = 10_000;
const HEARTBEAT_MS = 1000;
const PULL_MS = 2000;
/** A cluster leaves a request unanswered while it elects a leader, and the client would wait 5 s to ask again. */
const ASK_MS = 1500;
const RETRY_MS = 500;

export interface Queue {
  /** The `@EventPattern` that handles each job. */
  pattern: string;
  stream: string;
  consumer: string;
  /** The jobs of a message, which are handled side by side. It must not throw. */
  jobsOf: (message: JsMsg) => unknown[];
  /** The most jobs that a message holds. */
  jobsPerMessage: number;
  /** No message is taken while this many jobs are under way. It is asked again with each heartbeat. */
  concurrency: () => number;
  /** Has the consumer created. Called whenever JetStream says that it does not exist. */
  open: () => Promise<unknown>;
  onError: (error: unknown) => void;
}

/**
 * Nest's transport for one durable JetStream consumer. It pulls only what it has room for, keeps each message's lease
 * while its jobs run, and acknowledges when all have returned. When one throws, the message comes again.
 */
export class JetStreamServer extends Server implements CustomTransportStrategy {
  private readonly handling = new Map<JsMsg, Promise<void>>();
  private pull?: ConsumerMessages;
  private heartbeat?: NodeJS.Timeout;
  private closed = false;
  private jobs = 0;
  /** How often the connection has gone or come back. */
  private breaks = 0;
  private onRoom?: () => void;
  /** Why no message can be taken, while that is so. */
  obstacle?: string = 'JetStream has not answered yet';

  constructor(
    private readonly nats: NatsConnection,
    private readonly queue: Queue,
  ) {
    super();
  }

  listen(callback: () => void): void {
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS);
    void this.countBreaks();
    void this.consume();
    callback();
  }

  /** Takes no more messages, and waits for those that are being handled. */
  async close(): Promise<void> {
    this.closed = true;
    this.pull?.stop();
    await Promise.all(this.handling.values());
    clearInterval(this.heartbeat);
  }

  on(): void {}

  unwrap<Connection>(): Connection {
    return this.nats as Connection;
  }

  /** Pulling needs only the queue's own leader. JetStream's API also needs the cluster's, which can be missing for longer. */
  private async consume(): Promise<void> {
    const { stream: stream_name, consumer: name } = this.queue;
    const known = { stream_name, name, config: {} } as ConsumerInfo;
    const consumer = jetstream(this.nats, { timeout: ASK_MS }).consumers.getConsumerFromInfo(known);
    for (let inDoubt = true; !this.closed;) {
      try {
        if (inDoubt) await this.find(consumer);
        inDoubt = !this.closed && !(await this.pullOnce(consumer));
      } catch (error) {
        if (this.closed) return;
        inDoubt = true;
        this.queue.onError(error);
        await sleep(RETRY_MS);
      }
    }
  }

  private async find(consumer: Consumer): Promise<void> {
    try {
      await consumer.info();
    } catch (error) {
      if (!isNotFound(error)) return void (this.obstacle = 'JetStream does not answer');
      this.obstacle = 'tasks has not opened the queue';
      await this.queue.open();
    }
    this.obstacle = undefined;
  }

  /** Answers whether the consumer surely exists. A pull from one that is gone can end like one from an empty queue. */
  private async pullOnce(consumer: Consumer): Promise<boolean> {
    const room = this.queue.concurrency() - this.jobs;
    if (room <= 0) return new Promise((resolve) => (this.onRoom = () => resolve(true)));
    const max_messages = Math.max(1, Math.floor(room / this.queue.jobsPerMessage));
    this.pull = await consumer.fetch({ max_messages, expires: PULL_MS, bind: true });
    for await (const message of this.pull) this.handling.set(message, this.handle(message));
    if (this.pull.getReceived() > 0) this.obstacle = undefined;
    return this.pull.getReceived() > 0;
  }

  private async countBreaks(): Promise<void> {
    for await (const { type } of this.nats.status()) if (type === 'disconnect' || type === 'reconnect') this.breaks++;
  }

  /**
   * An acknowledgement names only a sequence. After a break the queue may be a new one, where it would remove another
   * message, or make nats-server 2.9 reset the stream. So a message from before a break is left to come again.
   */
  private async handle(message: JsMsg): Promise<void> {
    const { breaks } = this;
    const finished = await Promise.all(this.queue.jobsOf(message).map((job) => this.run(job)));
    this.handling.delete(message);
    if (breaks !== this.breaks || this.nats.isClosed()) return;
    if (finished.includes(false)) message.nak(RETRY_MS);
    else message.ack();
  }

  /** Answers whether the handler returned. */
  private async run(job: unknown): Promise<boolean> {
    this.jobs++;
    try {
      const result = await this.getHandlerByPattern(this.queue.pattern)?.(job);
      if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
      return true;
    } catch (error) {
      this.queue.onError(error);
      return false;
    } finally {
      this.jobs--;
      this.onRoom?.();
    }
  }

  private beat(): void {
    for (const message of this.handling.keys()) message.working();
    this.onRoom?.();
  }
}
