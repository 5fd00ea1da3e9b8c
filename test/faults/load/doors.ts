import { randomUUID } from 'node:crypto';
import type { Client } from '@countersign/client/client';
import { httpClient } from '@countersign/client/http';
import { natsClient } from '@countersign/client/nats';
import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import { Problem } from '@countersign/contracts/problem';

export const DOORS = ['http', 'request', 'durable'] as const;
export type Door = (typeof DOORS)[number];

/** One actor's three ways in. */
export class Doors {
  private turn = 0;

  private constructor(private readonly clients: Record<Door, Client[]>) {}

  static async open(replicas: string[], natsUrl: string, token: string): Promise<Doors> {
    return new Doors({
      http: replicas.map((url) => httpClient({ url, token })),
      request: [await natsClient({ url: natsUrl, token })],
      durable: [await natsClient({ url: natsUrl, token, durable: true })],
    });
  }

  /** Repeats under one key until there is an answer. Over HTTP it turns to the other replica, as a load balancer would. */
  async call<Name extends OperationName>(
    door: Door,
    name: Name,
    input: Input<Name>,
    signal: AbortSignal,
  ): Promise<Output<Name>> {
    const clients = this.clients[door];
    const retrySeconds = door === 'http' ? 1 : Infinity;
    const options = { idempotencyKey: randomUUID(), retrySeconds, timeoutSeconds: 5, signal };
    for (let turn = this.turn++; ; turn++) {
      try {
        return await clients[turn % clients.length]!.call(name, input, options);
      } catch (error) {
        if (signal.aborted || !(error instanceof Problem && error.retryable)) throw error;
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.clients).flatMap((clients) => clients.map((client) => client.close())));
  }
}
