import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@countersign/client/client';
import type { CloudEvent } from '@countersign/contracts/event';
import { hearEvents } from '@countersign/messaging/hear-events';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import type { Msg } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';

/**
 * Starts the next run on time, however seldom a large board is swept. An event that is missed costs only time, since
 * the sweep for lost runs finds these as well; one that comes again is about an old run, which tasks ignores.
 */
@Injectable()
export class RetryInconclusiveRuns implements OnApplicationBootstrap {
  constructor(
    private readonly tasks: Client,
    private readonly nats: Nats,
  ) {}

  onApplicationBootstrap(): void {
    const hear = (_: string, message: Msg): void =>
      void this.retry(message).catch((err: unknown) => log.warn({ err }, 'a retry is left to the sweep'));
    hearEvents(this.nats.connection, 'run.inconclusive', hear, 'reconciler');
  }

  private async retry(message: Msg): Promise<void> {
    const { subject = '', time, data } = message.json<CloudEvent & { type: 'run.inconclusive' }>();
    // Both times are from one clock, which may not be this machine's.
    await sleep(Date.parse(data.retry_at) - Date.parse(time));
    await this.tasks.call('restart_run', { task_id: subject, claim: data.claim, run: data.run });
  }
}
