import { setTimeout as sleep } from 'node:timers/promises';
import { type Consumer, type ConsumerMessages, jetstream, type JsMsg } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';

/** A message that shows no sign of life for this long goes to another consumer. */
export const LEASE_MS = 10_000;
const HEARTBEAT_MS = LEASE_MS / 4;
const PULL_MS = 2000;
const RETRY_MS = 500;

export interface Queue {
  /** The `@EventPattern` that handles the messages. Its payload is the `JsMsg`. */
  pattern: string;
  stream: string;
  consumer: string;
  /** The most messages that are handled at once. */
  concurrency: number;
  /** Has the consumer created. Called before the first pull, and after a pull has failed. */
  open: () => Promise<unknown>;
  onError: (error: unknown) => void;
}

/**
 * Nest's transport for one durable JetStream consumer. It pulls only what it has room for, keeps each message's lease
 * while its handler runs, and acknowledges when the handler returns. When the handler throws, the message comes again.
 */
export class JetStreamServer extends Server implements CustomTransportStrategy {
  private readonly handling = new Map<JsMsg, Promise<void>>();
  private pull?: ConsumerMessages;
  private heartbeat?: NodeJS.Timeout;
  private closed = false;
  private onRoom?: () => void;

  constructor(
    private readonly nats: NatsConnection,
    private readonly queue: Queue,
  ) {
    super();
  }

  listen(callback: () => void): void {
    this.heartbeat = setInterval(() => this.keepLeases(), HEARTBEAT_MS);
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

  private async consume(): Promise<void> {
    while (!this.closed) {
      try {
        await this.queue.open();
        const consumer = await jetstream(this.nats).consumers.get(this.queue.stream, this.queue.consumer);
        while (!this.closed) await this.pullOnce(consumer);
      } catch (error) {
        if (this.closed) return;
        this.queue.onError(error);
        await sleep(RETRY_MS);
      }
    }
  }

  private async pullOnce(consumer: Consumer): Promise<void> {
    const room = this.queue.concurrency - this.handling.size;
    if (room <= 0) return new Promise((resolve) => (this.onRoom = resolve));
    this.pull = await consumer.fetch({ max_messages: room, expires: PULL_MS });
    for await (const message of this.pull) this.handling.set(message, this.handle(message));
    // A pull from a consumer that is gone can end like one from an empty queue.
    if (this.pull.getReceived() === 0 && !this.closed) await consumer.info();
  }

  private async handle(message: JsMsg): Promise<void> {
    try {
      const result = await this.getHandlerByPattern(this.queue.pattern)?.(message);
      if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
      message.ack();
    } catch (error) {
      this.queue.onError(error);
      if (!this.nats.isClosed()) message.nak(RETRY_MS);
    } finally {
      this.handling.delete(message);
      this.onRoom?.();
    }
  }

  private keepLeases(): void {
    for (const message of this.handling.keys()) message.working();
  }
}
