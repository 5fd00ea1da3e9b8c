import { Problem } from '@countersign/contracts/problem';
import { lanes, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import { Nats } from '@countersign/runtime/nats';
import {
  AckPolicy,
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  jetstreamManager,
  RetentionPolicy,
  type StreamConfig,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings';

const MiB = 1024 * 1024;

/** A full work queue refuses new messages; JetStream's default would drop old work. */
const WORK_QUEUE = { retention: RetentionPolicy.Workqueue, discard: DiscardPolicy.New };

const STREAMS: (Partial<StreamConfig> & { name: string })[] = [
  // The relay is fenced by sequence and sends no message ids. Events that have aged out are read from Postgres.
  { name: streams.events, subjects: [subjects.event('*.*', '*')], max_bytes: 512 * MiB },
  { name: streams.commands, subjects: [subjects.commands], max_bytes: 256 * MiB, ...WORK_QUEUE },
  { name: streams.claims, subjects: [subjects.claim('*', '*', '*')], max_bytes: 256 * MiB, ...WORK_QUEUE },
];

export const COMMANDS_CONSUMER = 'tasks';

/** Every durable command waits behind one that a dead replica holds, and a second delivery is harmless. */
const COMMAND_LEASE_MS = 3000;

const isJetStreamError = (error: unknown, code: number): boolean =>
  error instanceof JetStreamApiError && error.code === code;

/** Creates the streams and consumers. Any of them may vanish with NATS's store, so every step can be repeated. */
@Injectable()
export class Topology {
  constructor(
    private readonly nats: Nats,
    private readonly settings: Settings,
  ) {}

  manager(): Promise<JetStreamManager> {
    return jetstreamManager(this.nats.connection, { checkAPI: false, timeout: 2000 });
  }

  async ensureStreams(): Promise<void> {
    const manager = await this.manager();
    const existing = await manager.streams.names().next();
    const { COUNTERSIGN_NATS_REPLICAS: num_replicas, COUNTERSIGN_POOLS: pools } = this.settings.env;
    const missing = STREAMS.filter(({ name }) => !existing.includes(name));
    await Promise.all(missing.map((config) => manager.streams.add({ ...config, num_replicas })));
    for (const pool of pools) await this.addPool(pool);
  }

  async openPool(pool: string): Promise<void> {
    try {
      await this.ensureStreams();
      await this.addPool(pool);
    } catch (error) {
      throw new Problem('E_UNAVAILABLE', `JetStream could not open the pool’s queue: ${(error as Error).message}`);
    }
  }

  /** One message at a time across all replicas, which keeps an orchestrator's commands in order. */
  async openCommands(): Promise<void> {
    await this.ensureStreams();
    await this.addConsumer(streams.commands, COMMANDS_CONSUMER, subjects.commands, 1, COMMAND_LEASE_MS);
  }

  private async addPool(pool: string): Promise<void> {
    for (const lane of lanes)
      await this.addConsumer(streams.claims, poolConsumer(pool, lane), subjects.claim(pool, lane, '*'), 100_000);
  }

  private async addConsumer(
    stream: string,
    name: string,
    filter_subject: string,
    max_ack_pending: number,
    leaseMs = LEASE_MS,
  ): Promise<void> {
    const { consumers } = await this.manager();
    try {
      await consumers.info(stream, name);
    } catch (error) {
      if (!isJetStreamError(error, JetStreamApiCodes.ConsumerNotFound)) throw error;
      await consumers.add(stream, {
        durable_name: name,
        filter_subject,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(leaseMs),
        max_ack_pending,
      });
    }
  }
}
