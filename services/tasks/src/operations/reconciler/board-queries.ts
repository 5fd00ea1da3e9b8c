import type { Output, Parsed } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { mayUse } from '@countersign/domain/pools';
import { needsRun } from '@countersign/domain/steps';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import type { Reads } from '../../store/reads';
import { type boardStatements, readBoardPage } from '../../store/reconciler/board';
import { DISPATCH_MS, overdueRun } from './overdue-run';
import { stateFrom } from '../../store/states';

/** Fits a NATS message in any script. */
const PAGE_CHARACTERS = 200_000;

/** What the reconciler's loops look through. Times are judged here, by the clock that wrote them. */
@Injectable()
export class BoardQueries {
  constructor(private readonly replica: Replica) {}

  @Handles('list_overdue_runs')
  overdueRuns({ cursor = 0 }: Parsed<'list_overdue_runs'>, { reads }: Call): Promise<Output<'list_overdue_runs'>> {
    const now = Date.now();
    return this.page(reads, 'runs', [cursor, new Date(now - DISPATCH_MS)], (task) => {
      const hasPool = mayUse(this.replica.registryOf(task), task.pool);
      return hasPool || needsRun(task) ? overdueRun(task, now, this.replica.installation.branches, hasPool) : undefined;
    });
  }

  @Handles('list_due_rechecks')
  dueRechecks({ cursor = 0 }: Parsed<'list_due_rechecks'>, { reads }: Call): Promise<Output<'list_due_rechecks'>> {
    return this.page(reads, 'rechecks', [cursor, new Date()], ({ id, last_recheck, claims }) => {
      const last = last_recheck ?? claims.at(-1);
      return last && !last_recheck?.running ? { task_id: id, after_run: last.run } : undefined;
    });
  }

  @Handles('list_watched_tasks')
  watched({ cursor = 0 }: Parsed<'list_watched_tasks'>, { reads }: Call): Promise<Output<'list_watched_tasks'>> {
    return this.page(reads, 'watched', [cursor], (task) => {
      const { id, title, status, created_at, repository, artifact, evidence_seen, claims } = task;
      const claimed_commits = claims.flatMap(({ commit }) => commit ?? []);
      return { id, title, status, created_at, repository, artifact, evidence_seen, claimed_commits };
    });
  }

  @Handles('list_verified_changes')
  async changes(
    { cursor = 0, repository, since }: Parsed<'list_verified_changes'>,
    { reads }: Call,
  ): Promise<Output<'list_verified_changes'>> {
    const now = new Date().toISOString();
    const found = await this.page(reads, 'changes', [cursor, repository, since ?? '-infinity'], (task) => {
      const { id, status_since: verified_at, landed, reverted, superseded_by, claims } = task;
      const { commit, result: { base, tree, stacked, changed_files = [] } = {} } = claims.at(-1) ?? {};
      if (!commit || !base || task.combines) return undefined;
      const [forks, follow] = [stacked?.forks, task.repository?.follow];
      return { id, verified_at, landed, reverted, superseded_by, commit, base, forks, tree, follow, changed_files };
    });
    return { ...found, now };
  }

  private async page<Item>(
    reads: Reads,
    name: keyof typeof boardStatements,
    values: [after: number, ...unknown[]],
    pick: (task: Task) => Item | undefined,
  ): Promise<{ items: Item[]; next_cursor?: number }> {
    const { rows, next } = await readBoardPage(reads, name, values);
    const items: Item[] = [];
    let characters = 0;
    for (const { position, state } of rows) {
      const item = pick(stateFrom<Task>(state));
      if (item === undefined) continue;
      items.push(item);
      characters += JSON.stringify(item).length;
      if (characters > PAGE_CHARACTERS) return { items, next_cursor: position };
    }
    return { items, next_cursor: next };
  }
}
