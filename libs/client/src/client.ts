import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CloudEvent } from '@countersign/contracts/event';
import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';
import type { Task } from '@countersign/contracts/task';
import { withProject } from './projects';

export interface Request {
  operation: OperationName;
  input: object;
  key: string;
  traceparent?: string;
  timeoutMs: number;
}

/** Sends one request once. Throws a `Problem`: `E_UNAVAILABLE` when the outcome is unknown. */
export interface Transport {
  send(request: Request): Promise<unknown>;
  close(): Promise<void>;
}

export interface CallOptions {
  /** Give your own to make a repeat safe across restarts of your program. Default: a new one for each call. */
  idempotencyKey?: string;
  traceparent?: string;
  /** The project of each call that takes one and names none. */
  project?: string;
  /** How long to go on repeating a call that got no answer. Default: 30. */
  retrySeconds?: number;
  /** How long one attempt may take, on top of its `wait`. Default: 60 over HTTP, 5 over NATS, 30 once queued. */
  timeoutSeconds?: number;
  /** Stops the repeats. */
  signal?: AbortSignal;
}

const FIRST_BACKOFF_MS = 50;
const LONGEST_BACKOFF_MS = 2000;
/** Short, because over NATS a wait on a replica that died is noticed only when it runs out. */
const LONG_POLL_SECONDS = 10;

/** Keys that sort by time keep the inserts on the last page of the server's index. */
export const newIdempotencyKey = (): string => `${Date.now().toString(36)}-${randomUUID()}`;

export class Client {
  constructor(
    private readonly transport: Transport,
    private readonly defaults: CallOptions = {},
  ) {}

  /** Calls an operation, and repeats it under the same idempotency key until an answer arrives. */
  async call<Name extends OperationName>(
    operation: Name,
    input: Input<Name>,
    options?: CallOptions,
  ): Promise<Output<Name>> {
    const {
      idempotencyKey,
      traceparent,
      project,
      signal,
      retrySeconds = 30,
      timeoutSeconds = 60,
    } = { ...this.defaults, ...options };
    const { wait = 0 } = input as { wait?: number };
    const key = idempotencyKey ?? newIdempotencyKey();
    const request = {
      operation,
      input: withProject(operation, input, project),
      key,
      traceparent,
      timeoutMs: (timeoutSeconds + wait) * 1000,
    };
    let giveUpAt: number | undefined;
    for (let backoff = FIRST_BACKOFF_MS; ; backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS)) {
      try {
        return (await this.transport.send(request)) as Output<Name>;
      } catch (error) {
        giveUpAt ??= performance.now() + retrySeconds * 1000;
        if (!(error instanceof Problem && error.retryable) || performance.now() >= giveUpAt) throw error;
        const pause = Math.max(backoff, (error.details.retry_after ?? 0) * 1000);
        await sleep(pause * (0.5 + Math.random()), undefined, { signal });
      }
    }
  }

  /** Claims a task, and answers once that claim is decided. */
  async claimAndWait(input: Omit<Input<'claim_done'>, 'wait'>, options?: CallOptions): Promise<Task> {
    const task = await this.call('claim_done', { ...input, wait: LONG_POLL_SECONDS }, options);
    return task.status === 'claimed' ? this.waitForVerdict(task.id, task.claims.length, options) : task;
  }

  /** Answers once the claim with this number is decided. It reads the record, so a verdict cannot be missed. */
  async waitForVerdict(taskId: string, claim: number, options?: CallOptions): Promise<Task> {
    for (;;) {
      options?.signal?.throwIfAborted();
      const task = await this.call('get_task', { task_id: taskId, claim, wait: LONG_POLL_SECONDS }, options);
      if (task.claims[claim - 1]?.status !== 'open') return task;
    }
  }

  /** Yields every matching event after a position, in order and once, and then new ones as they happen. */
  async *events(filter: Omit<Input<'list_events'>, 'wait'> = {}, options?: CallOptions): AsyncGenerator<CloudEvent> {
    let { after } = filter;
    while (!options?.signal?.aborted) {
      const page = await this.call('list_events', { ...filter, after, wait: LONG_POLL_SECONDS }, options);
      yield* page.events;
      after = page.position;
    }
  }

  close(): Promise<void> {
    return this.transport.close();
  }
}
