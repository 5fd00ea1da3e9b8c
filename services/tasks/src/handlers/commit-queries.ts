import type { Parsed } from '@countersign/contracts/operations';
import type { TreeVerdict } from '@countersign/contracts/operations/commits';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { notFound } from '@countersign/domain/decision';
import { judgedAsClaimed, vouchesForItsFiles } from '@countersign/domain/vouching';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import { ReconcilerLink } from '../reconciler/reconciler-link';
import { Database } from '../store/database';

const FETCH_SECONDS = 45;

/** Each path is that of an index. */
const verifiedBy = (path: string): string => `SELECT state FROM countersign.tasks
  WHERE status = 'verified' AND repository = $1 AND state::json -> 'claims' -> -1 ${path} = $2
  ORDER BY position DESC LIMIT 100`;
const [BY_TREE, BY_COMMIT] = [verifiedBy(`-> 'result' ->> 'tree'`), verifiedBy(`->> 'commit'`)];

function verdictOf(tasks: Task[], tree: string | undefined): TreeVerdict {
  const ids = new Set(tasks.filter(vouchesForItsFiles).map(({ id }) => id));
  return { verified: ids.size > 0, tasks: [...ids], tree };
}

/** Looks a verdict up by the files that it is about. */
@Injectable()
export class CommitQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly reconciler: ReconcilerLink,
  ) {}

  @Handles('get_tree')
  async tree({ name, tree }: Parsed<'get_tree'>): Promise<TreeVerdict> {
    return verdictOf(await this.verified(BY_TREE, this.repository(name), tree), tree);
  }

  /** A commit's tree is learnt from a run or from the repository, and never from the caller. */
  @Handles('get_commit')
  async commit({ name, sha: commit }: Parsed<'get_commit'>): Promise<TreeVerdict> {
    const repository = this.repository(name);
    const claimed = (await this.verified(BY_COMMIT, repository, commit)).filter(judgedAsClaimed);
    const tree =
      claimed.map(({ claims }) => claims.at(-1)?.result?.tree).find(Boolean) ??
      (await this.reconciler.ask('tree', { url: repository.url, commit }, FETCH_SECONDS)).tree;
    const alike = tree ? await this.verified(BY_TREE, repository, tree) : [];
    return verdictOf([...alike, ...claimed], tree);
  }

  private repository(name: string): Repository {
    return this.replica.registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
  }

  private async verified(text: string, { name }: Repository, id: string): Promise<Task[]> {
    const rows = await this.database.query<{ state: string }>({ text, values: [name, id] });
    return rows.map(({ state }) => JSON.parse(state) as Task);
  }
}
