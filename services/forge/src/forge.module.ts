import { hearEvents } from '@countersign/messaging/hear-events';
import { Loop } from '@countersign/runtime/loop';
import { Nats } from '@countersign/runtime/nats';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Follower } from './follower';
import { LoginAnswers } from './login-answers';
import { WebhooksController } from './webhooks.controller';

const HEAR_AGAIN_MS = 1000;
/** The events that can change a check. One consumer takes one subject. */
const HEARD = ['claim.*', 'combination.*', 'task.*', 'run.inconclusive', 'run.deferred', 'run.started'];

@Module({ providers: [Follower, LoginAnswers], controllers: [WebhooksController] })
export class ForgeModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[];

  constructor(
    private readonly follower: Follower,
    nats: Nats,
  ) {
    const hear = (taskId?: string): void => (taskId ? follower.hearOfTask(taskId) : follower.lookAtAll());
    this.loops = HEARD.map(
      (type) => new Loop('hear-events', HEAR_AGAIN_MS, (signal) => hearEvents(nats.connection, type, hear, signal)),
    );
  }

  onApplicationBootstrap(): void {
    this.follower.lookAtAll();
    for (const loop of this.loops) loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.follower.stop(), ...this.loops.map((loop) => loop.stop())]);
  }
}
