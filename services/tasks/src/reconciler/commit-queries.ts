import type { Parsed } from '@countersign/contracts/operations';
import type { TreeVerdict } from '@countersign/contracts/operations/commits';
import type { QuestionInput } from '@countersign/contracts/questions';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { refuseMember, requireCombinable } from '@countersign/domain/combination';
import { notFound } from '@countersign/domain/decision';
import { rulesOf, unmetRule } from '@countersign/domain/floor';
import { judgedAsClaimed, requireStanding, whyNotStanding } from '@countersign/domain/vouching';
import { Injectable } from '@nestjs/common';
import { Handles } from '../doors/handles';
import { Replica } from '../log/replica';
import type { Call } from '../log/submission';
import { TaskReader } from '../log/task-reader';
import { Writer } from '../log/writer';
import { Database } from '../store/database';
import { ReconcilerLink } from './reconciler-link';

const FETCH_SECONDS = 45;

/** Each path is that of an index. */
const verifiedBy = (path: string): string => `SELECT state FROM countersign.tasks
  WHERE status = 'verified' AND repository = $1 AND state::json -> 'claims' -> -1 ${path} = $2
  ORDER BY position DESC LIMIT 100`;
const [BY_TREE, BY_COMMIT] = [verifiedBy(`-> 'result' ->> 'tree'`), verifiedBy(`->> 'commit'`)];

/** What one question has learnt so far. */
class Inquiry {
  readonly faults = new Map<string, string | undefined>();
  /** The faults of what each task was judged on. In a deep stack, every task names all that are below it. */
  readonly beneath = new Map<string, string | undefined>();
  /** The reconciler fetches for a base that it does not find on the branch, and once is enough. */
  hasFetched = false;

  /** Until its answer is known, a task vouches for nothing, since two trees can each be the other's base. */
  begin({ id }: Task): this {
    this.faults.set(id, `${id} rests on its own verdict.`);
    return this;
  }
}

/** A commit that was judged as merged onto the branch has nothing but an older state of that, and its verified change. */
function holdsOnlyItsChange(task: Task): boolean {
  const { merged, stacked } = task.claims.at(-1)?.result ?? {};
  return judgedAsClaimed(task) || (merged === true && !stacked);
}

/** Says whether a verdict counts for a repository's commits, and looks one up by the files that it is about. */
@Injectable()
export class CommitQueries {
  constructor(
    private readonly database: Database,
    private readonly replica: Replica,
    private readonly reconciler: ReconcilerLink,
    private readonly tasks: TaskReader,
    private readonly writer: Writer,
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

  /** The rule cannot ask the reconciler whether a member's base counts, so that is done first. */
  @Handles('check_commit')
  async check({ wait, ...asked }: Parsed<'check_commit'>, call: Call): Promise<Task> {
    await this.writer.sync();
    const repository = this.repository(asked.name);
    const members = await this.read(asked.tasks);
    requireCombinable(this.replica.registry, repository, members);
    const fault = await this.firstFault(repository, members, new Inquiry());
    if (fault) refuseMember(fault);
    const task = await this.writer.submit('check_commit', asked, call);
    return wait ? this.tasks.verdict(task.id, wait) : task;
  }

  /** What an attestation needs to know besides the task's own events. */
  async surroundingsOf(task: Task): Promise<Pick<QuestionInput<'attest'>, 'rules' | 'base_fault'>> {
    if (!task.repository) return {};
    // A verdict that came only after this would be signed without the two checks.
    for (const each of [task, ...(await this.read(task.combines))]) requireStanding(each);
    const repository = this.repository(task.repository.name);
    const base_fault = await this.faultBeneath(repository, task, new Inquiry().begin(task));
    return { rules: rulesOf(this.replica.registry, repository), base_fault };
  }

  /** Why the task's verdict would not count on this branch, which need not be the repository's. */
  async whyNotCounting(task: Task, branch: string): Promise<string | undefined> {
    return this.faultOf({ ...this.repository(task.repository?.name ?? ''), branch }, task);
  }

  private async verdictOf(repository: Repository, found: Task[], tree: string | undefined): Promise<TreeVerdict> {
    const faults = new Map<string, string | undefined>();
    for (const task of found) if (!faults.has(task.id)) faults.set(task.id, await this.faultOf(repository, task));
    const counting = found.filter(({ id }) => !faults.get(id));
    const tasks = [...new Set(counting.flatMap(({ id, combines }) => combines?.toReversed() ?? id))];
    const reason = tasks.length > 0 ? undefined : [...faults.values()][0];
    return { verified: tasks.length > 0, tasks, combination: counting.find((task) => task.combines)?.id, reason, tree };
  }

  private async faultOf(repository: Repository, task: Task, inquiry = new Inquiry()): Promise<string | undefined> {
    if (inquiry.faults.has(task.id)) return inquiry.faults.get(task.id);
    inquiry.begin(task);
    const fault = this.ownFault(repository, task) ?? (await this.faultBeneath(repository, task, inquiry));
    inquiry.faults.set(task.id, fault);
    return fault;
  }

  private ownFault(repository: Repository, task: Task): string | undefined {
    return whyNotStanding(task) ?? unmetRule(task, rulesOf(this.replica.registry, repository));
  }

  /** A combination counts only for as long as each of its members does. */
  private async faultBeneath(repository: Repository, task: Task, inquiry: Inquiry): Promise<string | undefined> {
    if (inquiry.beneath.has(task.id)) return inquiry.beneath.get(task.id);
    const fault =
      (await this.baseFault(repository, task, inquiry)) ??
      (await this.stackFault(repository, task, inquiry)) ??
      (await this.firstFault(repository, await this.read(task.combines), inquiry));
    inquiry.beneath.set(task.id, fault);
    return fault;
  }

  private async firstFault(repository: Repository, tasks: Task[], inquiry: Inquiry): Promise<string | undefined> {
    for (const task of tasks) {
      const fault = await this.faultOf(repository, task, inquiry);
      if (fault) return fault;
    }
    return undefined;
  }

  /** The files hold the work of other tasks too, with all that those started from. */
  private async stackFault(repository: Repository, task: Task, inquiry: Inquiry): Promise<string | undefined> {
    const { work = [], count = 0, tree } = task.claims.at(-1)?.result?.stacked ?? {};
    const isOnBranch = async (commit: string, files?: string): Promise<boolean> => {
      const { url, branch } = repository;
      const place = await this.reconciler.ask(
        'onBranch',
        { url, branch, commit, tree: files, fresh: true },
        FETCH_SECONDS,
      );
      return 'is_on' in place && place.is_on;
    };
    let fault = work.length < count ? `${task.id} builds on more unlanded tasks than are on record.` : undefined;
    for (const { task_id, commit } of work) {
      if (fault) break;
      const other = await this.tasks.read(task_id);
      // Work that is on the branch need not count by itself, as a base that is on the branch need not.
      const isIn = other.landed && !other.reverted && (await isOnBranch(other.landed.commit));
      const why =
        commit === other.claims.at(-1)?.commit
          ? ((isIn ? undefined : this.ownFault(repository, other)) ??
            (await this.faultBeneath(repository, other, inquiry)))
          : (other.reverted || !(await isOnBranch(commit))) && `${commit} is not on the branch, or has been reverted.`;
      if (why) fault = `${task.id} was judged with the work of ${task_id}, which does not count: ${why}`;
    }
    // No commit has the id of a tree, so only the files are looked for.
    return fault && !(tree && (await isOnBranch(tree, tree))) ? fault : undefined;
  }

  /** A verdict is on a change, so anything could have been put into its base. */
  private async baseFault(repository: Repository, task: Task, inquiry: Inquiry): Promise<string | undefined> {
    const { bundle, result: { base: commit, base_tree: tree } = {} } = task.claims.at(-1) ?? {};
    if (!commit) return `No verifier fetched the commit of ${task.id}.`;
    const { name, url, branch } = repository;
    const fresh = !inquiry.hasFetched;
    const place = await this.reconciler.ask('onBranch', { url, branch, commit, tree, fresh }, FETCH_SECONDS);
    // Where only bundles bring the server any files, no branch exists to hold them against.
    if ('lacking' in place ? place.lacking === 'repository' && bundle : place.is_on) return undefined;

    inquiry.hasFetched = true;
    const claimed = (await this.verified(BY_COMMIT, repository, commit)).filter(holdsOnlyItsChange);
    const beneath = [...(tree ? await this.verified(BY_TREE, repository, tree) : []), ...claimed];
    for (const other of beneath) if (!(await this.faultOf(repository, other, inquiry))) return undefined;
    const start = `${task.id} started from ${commit}, which is not verified`;
    if (!('lacking' in place)) return `${start} and is not on ${place.branch}.`;
    return place.lacking === 'repository'
      ? `${start}, and the reconciler cannot read ${name} to see whether it is on the branch.`
      : `${start}, and ${name} has no branch ${branch ?? 'that HEAD names'}. An admin sets the repository’s \`branch\`.`;
  }

  private read(ids: string[] = []): Promise<Task[]> {
    return Promise.all(ids.map((id) => this.tasks.read(id)));
  }

  private repository(name: string): Repository {
    return this.replica.registry.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
  }

  private async verified(text: string, { name }: Repository, id: string): Promise<Task[]> {
    const rows = await this.database.query<{ state: string }>({ text, values: [name, id] });
    return rows.map(({ state }) => JSON.parse(state) as Task);
  }
}
