import type { Repository, RepositoryRules } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { unmetRule } from '@countersign/domain/floor';
import { judgedAsClaimed, whyNotStanding } from '@countersign/domain/vouching';
import type { ReconcilerLink } from './reconciler-link';

export const FETCH_SECONDS = 45;

interface Sources {
  rules: RepositoryRules;
  reconciler: Pick<ReconcilerLink, 'ask'>;
  read(id: string): Promise<Task>;
  verified(by: 'tree' | 'commit', id: string): Promise<Task[]>;
}

/** A commit that was judged as merged onto the branch has nothing but an older state of that, and its verified change. */
function holdsOnlyItsChange(task: Task): boolean {
  const { merged, stacked } = task.claims.at(-1)?.result ?? {};
  return judgedAsClaimed(task) || (merged === true && !stacked);
}

/** Finds why a verdict does not count for a repository's commits, if that is so. It serves one question, and remembers what it learns. */
export class Inquiry {
  private readonly faults = new Map<string, string | undefined>();
  /** The faults of what each task was judged on. In a deep stack, every task names all that are below it. */
  private readonly beneath = new Map<string, string | undefined>();
  /** The reconciler fetches for a base that it does not find on the branch, and once is enough. */
  private hasFetched = false;

  constructor(
    private readonly repository: Repository,
    private readonly sources: Sources,
  ) {}

  /** Until its answer is known, a task vouches for nothing, since two trees can each be the other's base. */
  begin({ id }: Task): this {
    this.faults.set(id, `${id} rests on its own verdict.`);
    return this;
  }

  async faultOf(task: Task): Promise<string | undefined> {
    if (this.faults.has(task.id)) return this.faults.get(task.id);
    this.begin(task);
    const fault = this.ownFault(task) ?? (await this.faultBeneath(task));
    this.faults.set(task.id, fault);
    return fault;
  }

  private ownFault(task: Task): string | undefined {
    return whyNotStanding(task) ?? unmetRule(task, this.sources.rules);
  }

  /** A combination counts only for as long as each of its members does. */
  async faultBeneath(task: Task): Promise<string | undefined> {
    if (this.beneath.has(task.id)) return this.beneath.get(task.id);
    const fault =
      (await this.baseFault(task)) ??
      (await this.stackFault(task)) ??
      (await this.firstFault(await Promise.all((task.combines ?? []).map(this.sources.read))));
    this.beneath.set(task.id, fault);
    return fault;
  }

  async firstFault(tasks: Task[]): Promise<string | undefined> {
    for (const task of tasks) {
      const fault = await this.faultOf(task);
      if (fault) return fault;
    }
    return undefined;
  }

  /** The files hold the work of other tasks too, with all that those started from. */
  private async stackFault(task: Task): Promise<string | undefined> {
    const { work = [], count = 0, tree } = task.claims.at(-1)?.result?.stacked ?? {};
    const isOnBranch = async (commit: string, files?: string): Promise<boolean> => {
      const { url, branch } = this.repository;
      const place = await this.sources.reconciler.ask(
        'onBranch',
        { url, branch, commit, tree: files, fresh: true },
        FETCH_SECONDS,
      );
      return 'is_on' in place && place.is_on;
    };
    let fault = work.length < count ? `${task.id} builds on more unlanded tasks than are on record.` : undefined;
    for (const { task_id, commit } of work) {
      if (fault) break;
      const other = await this.sources.read(task_id);
      // Work that is on the branch need not count by itself, as a base that is on the branch need not.
      const isIn = other.landed && !other.reverted && (await isOnBranch(other.landed.commit));
      const why =
        commit === other.claims.at(-1)?.commit
          ? ((isIn ? undefined : this.ownFault(other)) ?? (await this.faultBeneath(other)))
          : (other.reverted || !(await isOnBranch(commit))) && `${commit} is not on the branch, or has been reverted.`;
      if (why) fault = `${task.id} was judged with the work of ${task_id}, which does not count: ${why}`;
    }
    // No commit has the id of a tree, so only the files are looked for.
    return fault && !(tree && (await isOnBranch(tree, tree))) ? fault : undefined;
  }

  /** A verdict is on a change, so anything could have been put into its base. */
  private async baseFault(task: Task): Promise<string | undefined> {
    const { bundle, result: { base: commit, base_tree: tree } = {} } = task.claims.at(-1) ?? {};
    if (!commit) return `No verifier fetched the commit of ${task.id}.`;
    const { name, url, branch } = this.repository;
    const fresh = !this.hasFetched;
    const place = await this.sources.reconciler.ask('onBranch', { url, branch, commit, tree, fresh }, FETCH_SECONDS);
    // Where only bundles bring the server any files, no branch exists to hold them against.
    if ('lacking' in place ? place.lacking === 'repository' && bundle : place.is_on) return undefined;

    this.hasFetched = true;
    const claimed = (await this.sources.verified('commit', commit)).filter(holdsOnlyItsChange);
    const beneath = [...(tree ? await this.sources.verified('tree', tree) : []), ...claimed];
    for (const other of beneath) if (!(await this.faultOf(other))) return undefined;
    const start = `${task.id} started from ${commit}, which is not verified`;
    if (!('lacking' in place)) return `${start} and is not on ${place.branch}.`;
    return place.lacking === 'repository'
      ? `${start}, and the reconciler cannot read ${name} to see whether it is on the branch.`
      : `${start}, and ${name} has no branch ${branch ?? 'that HEAD names'}. An admin sets the repository’s \`branch\`.`;
  }
}
