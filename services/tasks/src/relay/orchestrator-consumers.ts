import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@countersign/contracts/problem';
import { orchestratorConsumer, streams, subjects } from '@countersign/contracts/subjects';
import { invalid } from '@countersign/domain/decision';
import type { ConsumerRequest, OpenedConsumer } from '@countersign/messaging/envelope';
import { isNotFound } from '@countersign/messaging/not-found';
import { AckPolicy, DeliverPolicy, type JetStreamManager } from '@nats-io/jetstream';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { Topology } from './topology';

/** Long enough for the relay to notice a stream that has just been made. */
const LOOKS = 30;
const LOOK_MS = 100;

/** Makes the consumers that orchestrators may pull from, each filtered to one project. */
@Injectable()
export class OrchestratorConsumers {
  constructor(
    private readonly topology: Topology,
    private readonly replica: Replica,
    private readonly writer: Writer,
  ) {}

  /** NATS has let the user ask for this project. Without `after`, a consumer that exists is left where it is. */
  async open(user: string, project: string, { after }: ConsumerRequest): Promise<OpenedConsumer> {
    await this.writer.sync();
    const { installation, head } = this.replica;
    if (!installation.projects.has(project)) throw new Problem('E_NOT_FOUND', `There is no project ${project}.`);
    if (after !== undefined && after > head.position) invalid('/after', 'is past the end of the log');
    const consumer = orchestratorConsumer(user, project);
    try {
      await this.topology.ensureProjectStream();
      await this.add(await this.topology.manager(), consumer, project, after);
      return { stream: streams.projects, consumer };
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw new Problem('E_UNAVAILABLE', `JetStream could not make the consumer: ${(error as Error).message}`);
    }
  }

  private async add(manager: JetStreamManager, name: string, project: string, after?: number): Promise<void> {
    const { consumers } = manager;
    const known = await consumers.info(streams.projects, name).catch((error: unknown) => {
      if (!isNotFound(error)) throw error;
    });
    if (known && after === undefined) return;
    if (after !== undefined) await requireInStream(manager, after);
    if (known) await consumers.delete(streams.projects, name);
    await consumers.add(streams.projects, {
      durable_name: name,
      filter_subject: subjects.projectEvent(project, '*.*', '*'),
      ack_policy: AckPolicy.Explicit,
      ...(after !== undefined && { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: after + 1 }),
    });
  }
}

/** JetStream would start at the nearest sequence that it has, and so repeat or skip events without a word. */
async function requireInStream(manager: JetStreamManager, after: number): Promise<void> {
  for (let look = 0; look < LOOKS; look++, await sleep(LOOK_MS)) {
    const { first_seq, last_seq } = (await manager.streams.info(streams.projects)).state;
    if (after + 1 < first_seq)
      invalid(
        '/after',
        `is older than the stream, which starts after ${first_seq - 1}. Read up to there with list_events`,
      );
    if (after <= last_seq) return;
  }
  throw new Problem('E_UNAVAILABLE', `The stream has not been filled up to ${after} yet.`, { retry_after: 1 });
}
