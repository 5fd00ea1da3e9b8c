import { hearEvents } from '@countersign/messaging/hear-events';
import { Nats } from '@countersign/runtime/nats';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Follower } from './follower';
import { LoginAnswers } from './login-answers';
import { WebhooksController } from './webhooks.controller';

/** The events that can change a check. */
const HEARD = ['claim.*', 'combination.*', 'task.*', 'run.inconclusive', 'run.deferred', 'run.started'];

@Module({ providers: [Follower, LoginAnswers], controllers: [WebhooksController] })
export class ForgeModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    private readonly follower: Follower,
    private readonly nats: Nats,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { follower, nats } = this;
    for (const type of HEARD) hearEvents(nats.connection, type, (taskId) => follower.hearOfTask(taskId));
    nats.onReconnect(() => follower.lookAtAll());
    await nats.connection.flush();
    follower.lookAtAll();
  }

  onModuleDestroy(): Promise<void> {
    return this.follower.stop();
  }
}
