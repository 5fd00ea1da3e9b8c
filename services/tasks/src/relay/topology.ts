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

type Stream = Partial<StreamConfig> & Pick<StreamConfig, 'name' | 'subjects'>;

/** The subjects of durable commands, by their consumer. */
export const COMMANDS = { tasks: subjects.commands, 'tasks-orchestrators': subjects.from('*', subjects.commands) };

const CLAIMS = [subjects.claim('*', '*', '*'), subjects.held('*', '*', '*', '*')];

const STREAMS: Stream[] = [
  // The relay is fenced by sequence and sends no message ids. Events that have aged out are read from Postgres.
  { name: streams.events, subjects: [subjects.event('*.*', '*')], max_bytes: 512 * MiB },
  { name: streams.commands, subjects: Object.values(COMMANDS), max_bytes: 256 * MiB, ...WORK_QUEUE },
  { name: streams.claims, subjects: CLAIMS, max_bytes: 256 * MiB, ...WORK_QUEUE },
];

/** NATS sets a stream's whole size aside, so all projects share one, and it is made only when it is needed. */
const PROJECTS: Stream = {
  name: streams.projects,
  subjects: [subjects.projectEvent('*', '*.*', '*')],
  max_bytes: 256 * MiB,
};

/** Every durable command waits behind one that a dead replica holds, and a second delivery is harmless. */
const COMMAND_LEASE_MS = 3000;

/** Creates the streams and consumers. Any of them may vanish with NATS's store, so every step can be repeated. */
@Injectable()
export class Topology {
  private readonly ghosts = new GhostStreams();
  private readonly copies: StreamCopies;
  private ensuring?: Promise<void>;
  private ensuringProjects?: Promise<void>;
  /** It has existed since this replica started, so someone may be reading it. */
  hasProjectStream = false;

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

  ensureProjectStream(): Promise<void> {
    const add = async (): Promise<void> => {
      const manager = await this.manager();
      await this.ensure(manager, await manager.streams.names().next(), PROJECTS);
      this.hasProjectStream = true;
    };
    return (this.ensuringProjects ??= add().finally(() => (this.ensuringProjects = undefined)));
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
  async openCommands(consumer: string, subject: string): Promise<void> {
    await this.ensureStreams();
    await this.addConsumer(streams.commands, consumer, subject, 1, COMMAND_LEASE_MS);
  }

  private async addWhatIsMissing(): Promise<void> {
    const manager = await this.manager();
    const listed = await manager.streams.names().next();
    this.hasProjectStream ||= listed.includes(streams.projects);
    await Promise.all(STREAMS.map((config) => this.ensure(manager, listed, config)));
    for (const pool of this.settings.env.COUNTERSIGN_POOLS) await this.addPool(pool);
  }

  private async ensure({ streams: api }: JetStreamManager, listed: string[], config: Stream): Promise<void> {
    const { name } = config;
    if (listed.includes(name)) {
      const found = api.info(name);
      const completed = found.then((info) => this.copies.complete(api, info.config));
      if (!(await this.ghosts.isGhost(name, completed))) {
        // An earlier version made the stream with fewer subjects.
        const known = (await found.catch(() => undefined))?.config.subjects ?? config.subjects;
        if (config.subjects.some((subject) => !known.includes(subject)))
          await api.update(name, { subjects: config.subjects });
        return;
      }
      log.warn({ stream: name }, 'no NATS node holds a stream that the cluster lists, so it is made anew');
      await api.delete(name);
    }
    if (this.settings.env.COUNTERSIGN_NATS_REPLICAS > 1 && this.nats.connection.info?.version.startsWith('2.9.'))
      log.warn({ stream: name }, 'a cluster of nats-server 2.9 can stall after a node pauses: use 2.10 or later');
    await this.copies.add(api, config);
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
