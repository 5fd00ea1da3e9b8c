import { Problem } from '@countersign/contracts/problem';
import { lanes, poolConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { LEASE_MS } from '@countersign/messaging/jetstream-server';
import { isNotFound } from '@countersign/messaging/not-found';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import {
  AckPolicy,
  DiscardPolicy,
  type JetStreamManager,
  jetstreamManager,
  RetentionPolicy,
  type StreamConfig,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { Injectable } from '@nestjs/common';
import { Settings } from '../settings';
import { GhostStreams } from './ghost-streams';
import { StreamCopies } from './stream-copies';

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

/** Creates the streams and consumers. Any of them may vanish with NATS's store, so every step can be repeated. */
@Injectable()
export class Topology {
  private readonly ghosts = new GhostStreams();
  private readonly copies: StreamCopies;
  private ensuring?: Promise<void>;

  constructor(
    private readonly nats: Nats,
    private readonly settings: Settings,
  ) {
    this.copies = new StreamCopies(settings.env.COUNTERSIGN_NATS_REPLICAS);
  }

  manager(): Promise<JetStreamManager> {
    return jetstreamManager(this.nats.connection, { checkAPI: false, timeout: 2000 });
  }

  /** Callers share one pass, since a cluster that is asked for one stream twice at once may assign it twice. */
  ensureStreams(): Promise<void> {
    return (this.ensuring ??= this.addWhatIsMissing().finally(() => (this.ensuring = undefined)));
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

  private async addWhatIsMissing(): Promise<void> {
    const manager = await this.manager();
    const listed = await manager.streams.names().next();
    const { COUNTERSIGN_NATS_REPLICAS: num_replicas, COUNTERSIGN_POOLS: pools } = this.settings.env;
    const ensure = async (config: (typeof STREAMS)[number]): Promise<void> => {
      if (listed.includes(config.name)) {
        const info = manager.streams
          .info(config.name)
          .then((found) => this.copies.complete(manager.streams, found.config));
        if (!(await this.ghosts.isGhost(config.name, info))) return;
        log.warn({ stream: config.name }, 'no NATS node holds a stream that the cluster lists, so it is made anew');
        await manager.streams.delete(config.name);
      }
      if (num_replicas > 1 && this.nats.connection.info?.version.startsWith('2.9.'))
        log.warn(
          { stream: config.name },
          'a cluster of nats-server 2.9 can stall after a node pauses: use 2.10 or later',
        );
      await this.copies.add(manager.streams, config);
    };
    await Promise.all(STREAMS.map(ensure));
    for (const pool of pools) await this.addPool(pool);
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
      if (!isNotFound(error)) throw error;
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
