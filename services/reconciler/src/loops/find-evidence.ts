import { isAbsolute } from 'node:path';
import { Client } from '@countersign/client/client';
import type { WatchedTask } from '@countersign/contracts/operations/reconciler';
import { Injectable } from '@nestjs/common';
import { actionFor, type Evidence } from '../evidence/evidence';
import type { History } from '../evidence/history';
import { evidenceIn } from '../evidence/in-repository';
import { Disk } from '../evidence/on-disk';
import { Repositories } from '../evidence/repositories';
import { Settings } from '../settings';
import { type Action, pages, type Sweep } from '../sweep';

type Skip = (reason: string) => void;

/** Looks for signs that a task which is blocked or in progress has in fact been done. */
@Injectable()
export class FindEvidence implements Sweep {
  readonly name = 'find-evidence';
  readonly pauseMs: number;
  private readonly disk: Disk;

  constructor(
    private readonly tasks: Client,
    private readonly repositories: Repositories,
    { env }: Settings,
  ) {
    this.pauseMs = env.COUNTERSIGN_EVIDENCE_INTERVAL * 1000;
    this.disk = new Disk(env.COUNTERSIGN_ARTIFACT_ROOTS, env.COUNTERSIGN_DATA);
  }

  async *find(skip: Skip, signal: AbortSignal): AsyncGenerator<Action[]> {
    const historyOf = this.histories(skip, signal);
    for await (const watched of pages((cursor) => this.tasks.call('list_watched_tasks', { cursor }, { signal }))) {
      // A page's repositories are fetched side by side, so that a slow one does not add to another.
      const histories = await Promise.all(watched.map(historyOf));
      const actions: Action[] = [];
      for (const [index, task] of watched.entries()) {
        const action = actionFor(task, await this.evidenceFor(task, histories[index], skip));
        if (action) actions.push(action);
      }
      yield actions;
    }
  }

  private async evidenceFor(task: WatchedTask, history: History | undefined, skip: Skip): Promise<Evidence[]> {
    const skipped = (error: Error): Evidence[] => (skip(`${task.id}: ${error.message}`), []);
    const { artifact } = task;
    if (artifact && !isAbsolute(artifact) && !task.repository)
      skip(`${task.id}: its artifact is a relative path, and it has no repository to look in.`);
    return [
      ...(artifact && isAbsolute(artifact) ? await this.disk.evidenceAt(artifact, task).catch(skipped) : []),
      ...(history ? await evidenceIn(history, task).catch(skipped) : []),
    ];
  }

  /** Fetches a repository once in a sweep, and only if a watched task names it. */
  private histories(skip: Skip, signal: AbortSignal): (task: WatchedTask) => Promise<History | undefined> | undefined {
    const fetched = new Map<string, Promise<History | undefined>>();
    let registered: Promise<{ repositories: { name: string; url: string }[] }> | undefined;
    const fetch = async ({ name, base }: { name: string; base?: string }): Promise<History | undefined> => {
      const { repositories } = await (registered ??= this.tasks.call('list_repositories', {}, { signal }));
      const url = repositories.find((repository) => repository.name === name)?.url ?? '';
      return this.repositories.history(url, base).catch((error: Error) => {
        skip(`The repository ${name} could not be fetched: ${error.message}`);
        return undefined;
      });
    };
    return ({ repository }) => {
      if (repository && !fetched.has(repository.name)) fetched.set(repository.name, fetch(repository));
      return repository && fetched.get(repository.name);
    };
  }
}
