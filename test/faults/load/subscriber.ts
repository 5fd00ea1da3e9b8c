import { setTimeout as sleep } from 'node:timers/promises';
import { hashOf } from '@countersign/audit/chain';
import { streams } from '@countersign/contracts/subjects';
import { AckPolicy, DeliverPolicy, jetstream, jetstreamManager } from '@nats-io/jetstream';
import { nanos, type NatsConnection } from '@nats-io/transport-node';

/** Follows the event stream as an orchestrator would: after any trouble, from the sequence after the last one it has. */
export class Subscriber {
  /** The hash of each message, by its sequence in the stream. */
  readonly heard = new Map<number, string>();
  last = 0;
  private stopped = false;

  constructor(private readonly nats: NatsConnection) {
    void this.follow();
  }

  /** Gives up when it has heard nothing new for `patienceMs`. */
  async stopAt(sequence: number, patienceMs: number): Promise<void> {
    for (let [seen, since] = [this.last, performance.now()]; this.last < sequence; await sleep(100)) {
      if (this.last > seen) [seen, since] = [this.last, performance.now()];
      if (performance.now() - since > patienceMs) break;
    }
    this.stopped = true;
  }

  private async follow(): Promise<void> {
    while (!this.stopped && !this.nats.isClosed()) await this.readOn().catch(() => sleep(500));
  }

  private async readOn(): Promise<void> {
    const manager = await jetstreamManager(this.nats, { checkAPI: false, timeout: 2000 });
    // A consumer that asks for a sequence past the end starts at the end, as while the log is published again.
    if ((await manager.streams.info(streams.events)).state.last_seq <= this.last) return sleep(200);
    const info = await manager.consumers.add(streams.events, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: this.last + 1,
      ack_policy: AckPolicy.None,
      inactive_threshold: nanos(5000),
      mem_storage: true,
      num_replicas: 1,
    });
    const consumer = jetstream(this.nats).consumers.getConsumerFromInfo(info);
    for (let delivered = 0, before = -1; delivered > before && !this.stopped;) {
      before = delivered;
      for await (const message of await consumer.fetch({ max_messages: 5000, expires: 1000 })) {
        if (message.info.deliverySequence !== ++delivered) return;
        this.heard.set(message.seq, hashOf(message.data));
        this.last = Math.max(this.last, message.seq);
      }
    }
  }
}
