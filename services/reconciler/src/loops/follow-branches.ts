import { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import { Injectable } from '@nestjs/common';
import { Repositories } from '../evidence/repositories';
import { RepositorySweep } from '../landing/repository-sweep';
import { Settings } from '../settings';
import type { Action, Sweep } from '../sweep';

/** Records when verified work lands on its branch, and when it is taken out again. */
@Injectable()
export class FollowBranches implements Sweep {
  readonly name = 'follow-branches';
  readonly pauseMs: number;

  constructor(
    private readonly tasks: Client,
    private readonly repositories: Repositories,
    { env }: Settings,
  ) {
    this.pauseMs = env.COUNTERSIGN_EVIDENCE_INTERVAL * 1000;
  }

  async *find(skip: (reason: string) => void, signal: AbortSignal): AsyncGenerator<Action[]> {
    for (const repository of (await this.tasks.call('list_repositories', {}, { signal })).repositories) {
      try {
        yield* this.follow(repository, signal);
      } catch (error) {
        signal.throwIfAborted();
        skip(`The branch of ${repository.name} could not be followed: ${(error as Error).message}`);
      }
    }
  }

  private async *follow(repository: Repository, signal: AbortSignal): AsyncGenerator<Action[]> {
    const { bookmark, commit } = await this.tasks.call('read_bookmark', { repository: repository.name }, { signal });
    if (!commit) return;
    const copy = await this.repositories.fetch(repository.url, commit);
    yield* new RepositorySweep(this.tasks, repository, copy, bookmark, signal).actions();
  }
}
