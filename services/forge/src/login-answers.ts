import type { LoginQuestion, LoginReply } from '@countersign/contracts/questions';
import { subjects } from '@countersign/contracts/subjects';
import { log } from '@countersign/runtime/log';
import { Nats } from '@countersign/runtime/nats';
import type { Msg, Subscription } from '@nats-io/transport-node';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Follower } from './follower';

/** Gets logins for fetching from the forges. Only tasks can ask, and it has checked who may have one. */
@Injectable()
export class LoginAnswers implements OnApplicationBootstrap, OnModuleDestroy {
  private subscription?: Subscription;

  constructor(
    private readonly nats: Nats,
    private readonly follower: Follower,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const unanswered = (err: unknown): void => log.warn({ err }, 'a request for a login went unanswered');
    this.subscription = this.nats.connection.subscribe(subjects.logins, {
      queue: 'forge',
      callback: (error, message) => (error ? unanswered(error) : void this.answer(message).catch(unanswered)),
    });
    await this.nats.connection.flush();
  }

  onModuleDestroy(): void {
    this.subscription?.unsubscribe();
  }

  private async answer(message: Msg): Promise<void> {
    const { url, repositories } = message.json<LoginQuestion>();
    const reply: LoginReply = await Promise.resolve(this.follower.remoteOf(repositories)?.fetchLogin(url)).then(
      (login) => ({ login }),
      (error: Error) => ({ fault: error.message }),
    );
    message.respond(JSON.stringify(reply));
  }
}
