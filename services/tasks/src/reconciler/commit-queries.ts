import type { Parsed } from '@countersign/contracts/operations';
import type { TreeVerdict } from '@countersign/contracts/operations/commits';
import type { QuestionInput } from '@countersign/contracts/questions';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { notFound } from '@countersign/domain/decision';
import { rulesOf, unmetRule } from '@countersign/domain/floor';
import { judgedAsClaimed, requireStanding, whyNotStanding } from '@countersign/domain/vouching';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import { Database } from '../store/database';
import { ReconcilerLink } from './reconciler-link';

const FETCH_SECONDS = 45;

/** Each path is that of an index. */
const verifiedBy = (path: string): string => `SELECT state FROM countersign.tasks
  WHERE status = 'verified' AND repository = $1 AND state::json -> 'claims' -> -1 ${path} = $2
  ORDER BY position DESC LIMIT 100`;
const [BY_TREE, BY_COMMIT] = [verifiedBy(`-> 'result' ->> 'tree'`), verifiedBy(`->> 'commit'`)];

/** Says whether a verdict counts for a repository's commits, and looks one up by the files that it is about. */
@Injectable()
export class CommitQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly reconciler: ReconcilerLink,
  ) {}

  @Handles('get_tree')
  async tree({ name, tree }: Parsed<'get_tree'>): Promise<TreeVerdict> {
    const repository = this.repository(name);
    return this.verdictOf(repository, await this.verified(BY_TREE, repository, tree), tree);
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
    return this.verdictOf(repository, [...alike, ...claimed], tree);
  }

  /** What an attestation needs to know besides the task's own events. */
  async surroundingsOf(task: Task): Promise<Pick<QuestionInput<'attest'>, 'rules' | 'base_fault'>> {
    if (!task.repository) return {};
    // A verdict that came only after this would be signed without the two checks.
    requireStanding(task);
    const repository = this.repository(task.repository.name);
    return { rules: rulesOf(this.replica.registry, repository), base_fault: await this.baseFault(repository, task) };
  }

  private async verdictOf(repository: Repository, found: Task[], tree: string | undefined): Promise<TreeVerdict> {
    const faults = new Map<string, string | undefined>();
    for (const task of found) if (!faults.has(task.id)) faults.set(task.id, await this.faultOf(repository, task));
    const tasks = [...faults].flatMap(([id, fault]) => (fault ? [] : id));
    return { verified: tasks.length > 0, tasks, reason: tasks.length > 0 ? undefined : [...faults.values()][0], tree };
  }

  private async faultOf(repository: Repository, task: Task, above?: Set<string>): Promise<string | undefined> {
    return (
      whyNotStanding(task) ??
      unmetRule(task, rulesOf(this.replica.registry, repository)) ??
      this.baseFault(repository, task, above)
    );
  }

  /**
   * A verdict is on a change, so anything could have been put into its base. `above` has the tasks that were tried
   * already, since two trees can each be the other's base.
   */
  private async baseFault(repository: Repository, task: Task, above = new Set<string>()): Promise<string | undefined> {
    above.add(task.id);
    const { bundle, result: { base: commit, base_tree: tree } = {} } = task.claims.at(-1) ?? {};
    if (!commit) return `No verifier fetched the commit of ${task.id}.`;
    const { name, url, branch } = repository;
    const place = await this.reconciler.ask(
      'onBranch',
      { url, branch, commit, tree, fresh: above.size === 1 },
      FETCH_SECONDS,
    );
    // Where only bundles bring the server any files, no branch exists to hold them against.
    if ('lacking' in place ? place.lacking === 'repository' && bundle : place.is_on) return undefined;

    const beneath = tree
      ? await this.verified(BY_TREE, repository, tree)
      : (await this.verified(BY_COMMIT, repository, commit)).filter(judgedAsClaimed);
    for (const other of beneath) {
      if (!above.has(other.id) && !(await this.faultOf(repository, other, above))) return undefined;
    }
    const start = `${task.id} started from ${commit}, which is not verified`;
    if (!('lacking' in place)) return `${start} and is not on ${place.branch}.`;
    return place.lacking === 'repository'
      ? `${start}, and the reconciler cannot read ${name} to see whether it is on the branch.`
      : `${start}, and ${name} has no branch ${branch ?? 'that HEAD names'}. An admin sets the repository’s \`branch\`.`;
  }

  private repository(name: string): Repository {
    return this.replica.registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
  }

  private async verified(text: string, { name }: Repository, id: string): Promise<Task[]> {
    const rows = await this.database.query<{ state: string }>({ text, values: [name, id] });
    return rows.map(({ state }) => JSON.parse(state) as Task);
  }
}
