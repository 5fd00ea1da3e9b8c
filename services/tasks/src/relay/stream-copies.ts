import { log } from '@countersign/runtime/log';
import { JetStreamApiError, type StreamAPI, type StreamConfig } from '@nats-io/jetstream';

const NO_SUITABLE_PEERS = 10_005;
/** A cluster that has just started learns of its last node a moment after it has a leader. */
const GRACE_MS = 3000;

const lacksNodes = (error: unknown): boolean => error instanceof JetStreamApiError && error.code === NO_SUITABLE_PEERS;

/**
 * Gives streams as many copies as are wanted, or one while the cluster lacks the nodes for that. Copies only spare an
 * outage, since Postgres is the record, so work must not stop for want of them.
 */
export class StreamCopies {
  private lackingSince?: number;

  constructor(private readonly wanted: number) {}

  async add(streams: StreamAPI, config: Partial<StreamConfig> & { name: string }): Promise<void> {
    try {
      await streams.add({ ...config, num_replicas: this.wanted });
      this.lackingSince = undefined;
    } catch (error) {
      if (!lacksNodes(error) || performance.now() - (this.lackingSince ??= performance.now()) < GRACE_MS) throw error;
      log.warn({ stream: config.name }, 'NATS lacks nodes, so the stream has one copy until they are there');
      await streams.add({ ...config, num_replicas: 1 });
    }
  }

  /** Adds the copies that an existing stream is short of, if the nodes are there by now. */
  async complete(streams: StreamAPI, { name, num_replicas }: StreamConfig): Promise<void> {
    try {
      if (num_replicas < this.wanted) await streams.update(name, { num_replicas: this.wanted });
      this.lackingSince = undefined;
    } catch (err) {
      if (!lacksNodes(err)) log.warn({ err, stream: name }, 'a stream could not be given its copies');
    }
  }
}
