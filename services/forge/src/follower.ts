import { Client } from '@countersign/client/client';
import type { LoginQuestion } from '@countersign/contracts/questions';
import { Injectable } from '@nestjs/common';
import { FollowedRepository } from './followed-repository';
import { connect } from './forges/connect';
import type { Forge, ForgeRepository, News } from './forges/forge';
import { Rounds } from './rounds';
import { Settings } from './settings';

/** Follows every repository of every forge. */
@Injectable()
export class Follower {
  readonly forges = new Map<string, Forge>();
  private readonly rounds = new Map<string, Rounds>();

  constructor(tasks: Client, { forges, env }: Settings) {
    for (const settings of forges) {
      const forge = connect(settings);
      this.forges.set(settings.name, forge);
      for (const [name, { path, project, ...pools }] of Object.entries(settings.repositories)) {
        const repository = new FollowedRepository(
          name,
          project,
          { ...settings, ...pools },
          forge.repository(path),
          tasks,
          env.COUNTERSIGN_PUBLIC_URL,
        );
        this.rounds.set(
          `${settings.name} ${path.toLowerCase()}`,
          new Rounds(repository, env.COUNTERSIGN_FORGE_EVERY * 1000),
        );
      }
    }
  }

  /** The forge's side of whichever of these registered repositories is followed. */
  remoteOf(registered: LoginQuestion['repositories']): ForgeRepository | undefined {
    return [...this.rounds.values()].find(({ repository }) => registered.some((each) => repository.is(each)))
      ?.repository.remote;
  }

  lookAtAll(): void {
    for (const rounds of this.rounds.values()) rounds.add(['list'], false);
  }

  /** Answers whether the repository is followed. */
  hearOfForge(forge: string, news: News): boolean {
    const rounds = this.rounds.get(`${forge} ${news.path.toLowerCase()}`);
    rounds?.add(rounds.repository.hear(news), true);
    return rounds !== undefined;
  }

  hearOfTask(taskId: string): void {
    for (const rounds of this.rounds.values()) rounds.add(rounds.repository.partsShowing(taskId), true);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.rounds.values()].map((rounds) => rounds.stop()));
  }
}
