import { parse } from '@countersign/contracts/parse';
import { sentOn, subjects } from '@countersign/contracts/subjects';
import { ConsumerRequest } from '@countersign/messaging/envelope';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import type { Msg, Subscription } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { asProblem } from '../access/as-problem';
import { OrchestratorConsumers } from '../relay/orchestrator-consumers';
import { parseJson } from './json';
import { isInboxFor } from './nats-replies';

/** Takes orchestrators' requests for their consumers. They need no signature, since NATS decides who hears which project. */
@Injectable()
export class ConsumerDoor implements OnApplicationBootstrap, OnModuleDestroy {
  private subscription?: Subscription;

  constructor(
    private readonly nats: Nats,
    private readonly consumers: OrchestratorConsumers,
  ) {}

  onApplicationBootstrap(): void {
    this.subscription = this.nats.connection.subscribe(subjects.from('*', subjects.consumer('*')), {
      queue: 'tasks',
      callback: (error, message) =>
        void (error ?? this.serve(message).catch((err: unknown) => log.warn({ err }, 'a reply was not sent'))),
    });
  }

  onModuleDestroy(): void {
    this.subscription?.unsubscribe();
  }

  private async serve(message: Msg): Promise<void> {
    const { user, subject } = sentOn(message.subject);
    if (user === undefined || !isInboxFor(user, message.reply)) return;
    const open = async (): Promise<object> => {
      const request = parse(ConsumerRequest, message.data.length > 0 ? parseJson(message.data) : {});
      return this.consumers.open(user, subject.slice(subjects.consumer('').length), request);
    };
    message.respond(JSON.stringify(await open().catch((error: unknown) => ({ problem: asProblem(error).details }))));
  }
}
