import { isDeepStrictEqual } from 'node:util';
import { Client } from '@countersign/client/client';
import type { Output } from '@countersign/contracts/operations';
import type { VerifiedChange } from '@countersign/contracts/operations/reconciler';
import type { Repository } from '@countersign/contracts/repository';
import { lastMark } from '@countersign/domain/vouching';
import { Injectable } from '@nestjs/common';
import type { Copy } from '../evidence/copy';
import { Repositories } from '../evidence/repositories';
import { fateOf } from '../landing/fate';
import { Settings } from '../settings';
import { type Action, pages, type Sweep } from '../sweep';

/** A verdict is stored a moment after the time that it bears, and each replica of tasks has its own clock. */
const OVERLAP_MS = 60_000;

/** A sweep that found nothing to record. While the branches stay as they were, only later verdicts need a look. */
interface Settled {
  branches: string;
  since: string;
}

/** Records when verified work lands on its branch, and when it is taken out again. */
@Injectable()
export class FollowBranches implements Sweep {
  readonly name = 'follow-branches';
  readonly pauseMs: number;
  private readonly settled = new Map<string, Settled>();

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
    const { name, url, branch } = repository;
    const list = (cursor?: number, since?: string): Promise<Output<'list_verified_changes'>> =>
      this.tasks.call('list_verified_changes', { repository: name, cursor, since }, { signal });
    const { items, now } = await list();
    if (!items[0]) return;
    const copy = await this.repositories.fetch(url, items[0].commit);
    const branches = JSON.stringify([url, branch, copy.state]);
    const before = this.settled.get(name);
    const since = before?.branches === branches ? before.since : undefined;

    let isSettled = true;
    for await (const page of pages((cursor) => list(cursor, since))) {
      const actions: Action[] = [];
      for (const work of page) actions.push(...(await this.actionsFor(work, repository, copy)));
      isSettled &&= actions.length === 0;
      yield actions;
    }
    if (isSettled) this.settled.set(name, { branches, since: new Date(Date.parse(now) - OVERLAP_MS).toISOString() });
  }

  private async actionsFor(
    work: VerifiedChange,
    repository: Repository,
    copy: Copy,
    isFresh = false,
  ): Promise<Action[]> {
    const branch = await copy.branch(work.follow ?? repository.branch ?? copy.stayingOn(work.landed?.branch));
    if (!branch) return [];
    const { landed, reverted } = await fateOf(work, branch, (commit) => copy.obtain(commit));
    if (!landed || isDeepStrictEqual([landed, reverted], [work.landed, work.reverted])) return [];
    const after = lastMark(work);
    // Another replica may have recorded a commit that is newer than this fetch, which looks like a rewritten branch.
    if (!isFresh && after && !(await branch.leadsTo(after))) {
      await copy.fetch();
      return this.actionsFor(work, repository, copy, true);
    }
    const reason = reverted
      ? `${reverted.commit} took its change out of ${landed.branch}.`
      : `${landed.commit} brought its change to ${landed.branch}.`;
    return [{ operation: 'record_landing', input: { task_id: work.id, after, landed, reverted }, reason }];
  }
}
