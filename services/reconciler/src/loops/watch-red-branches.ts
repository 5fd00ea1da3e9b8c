import { Client } from '@countersign/client/client';
import { Injectable } from '@nestjs/common';
import { Repositories } from '../evidence/repositories';
import { Settings } from '../settings';
import type { Action, Sweep } from '../sweep';

/** Claims wait for what this finds, and it fetches nothing while no branch is red. */
const LONGEST_PAUSE_SECONDS = 10;

/** Tells tasks where each red branch stands, so that a pool looks at every new tip. */
@Injectable()
export class WatchRedBranches implements Sweep {
  readonly name = 'watch-red-branches';
  readonly pauseMs: number;

  constructor(
    private readonly tasks: Client,
    private readonly repositories: Repositories,
    { env }: Settings,
  ) {
    this.pauseMs = Math.min(env.COUNTERSIGN_EVIDENCE_INTERVAL, LONGEST_PAUSE_SECONDS) * 1000;
  }

  async *find(skip: (reason: string) => void, signal: AbortSignal): AsyncGenerator<Action[]> {
    const { branches } = await this.tasks.call('list_red_branches', {}, { signal });
    for (const { repository, branch, url, commit } of branches) {
      // The pool may reach a repository that the reconciler cannot, so it is asked now and then all the same.
      const copy = await this.repositories
        .fetch(url, commit)
        .catch((error: Error) => skip(`The red branch of ${repository} could not be read: ${error.message}`));
      const input = { repository, branch, tip: copy?.tipOf(branch) };
      yield [{ operation: 'check_branch', input, reason: `${branch} of ${repository} was red at ${commit}.` }];
    }
  }
}
