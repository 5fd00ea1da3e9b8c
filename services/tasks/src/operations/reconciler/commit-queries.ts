import type { Parsed } from '@countersign/contracts/operations';
import type { TreeVerdict } from '@countersign/contracts/operations/commits';
import type { QuestionInput } from '@countersign/contracts/questions';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { refuseMember, requireCombinable } from '@countersign/domain/combination';
import { notFound } from '@countersign/domain/decision';
import { rulesOf } from '@countersign/domain/floor';
import { judgedAsClaimed, requireStanding } from '@countersign/domain/vouching';
import { Injectable } from '@nestjs/common';
import { type Call, Handles } from '../handles';
import { Replica } from '../../log/replica';
import { TaskReader } from '../task-reader';
import { Writer } from '../../log/writer';
import { Database } from '../../store/database';
import { readVerified } from '../../store/tasks/verified-tasks';
import { FETCH_SECONDS, Inquiry } from './inquiry';
import { ReconcilerLink } from './reconciler-link';

/** Looks a verdict up by the files that it is about, for those who ask about a commit. */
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
    return this.verdictOf(repository, await readVerified(this.database, name, 'tree', tree), tree);
  }

  /** A commit's tree is learnt from a run or from the repository, and never from the caller. */
  @Handles('get_commit')
  async commit({ name, sha: commit }: Parsed<'get_commit'>): Promise<TreeVerdict> {
    const repository = this.repository(name);
    const claimed = (await readVerified(this.database, name, 'commit', commit)).filter(judgedAsClaimed);
    const tree =
      claimed.map(({ claims }) => claims.at(-1)?.result?.tree).find(Boolean) ??
      (await this.reconciler.ask('tree', { url: repository.url, commit }, FETCH_SECONDS)).tree;
    const alike = tree ? await readVerified(this.database, name, 'tree', tree) : [];
    return this.verdictOf(repository, [...alike, ...claimed], tree);
  }

  /** The rule cannot ask the reconciler whether a member's base counts, so that is done first. */
  @Handles('check_commit')
  async check({ wait, ...asked }: Parsed<'check_commit'>, call: Call): Promise<Task> {
    await this.writer.sync();
    const repository = this.repository(asked.name);
    const members = await this.read(asked.tasks);
    requireCombinable(this.replica.registryOf(repository), repository, members);
    const fault = await this.inquiry(repository).firstFault(members);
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
    const base_fault = await this.inquiry(repository).begin(task).faultBeneath(task);
    return { rules: rulesOf(this.replica.registryOf(repository), repository), base_fault };
  }

  /** Why the task's verdict would not count on this branch, which need not be the repository's. */
  async whyNotCounting(task: Task, branch: string): Promise<string | undefined> {
    return this.inquiry({ ...this.repository(task.repository?.name ?? ''), branch }).faultOf(task);
  }

  private async verdictOf(repository: Repository, found: Task[], tree: string | undefined): Promise<TreeVerdict> {
    const faults = new Map<string, string | undefined>();
    for (const task of found)
      if (!faults.has(task.id)) faults.set(task.id, await this.inquiry(repository).faultOf(task));
    const counting = found.filter(({ id }) => !faults.get(id));
    const tasks = [...new Set(counting.flatMap(({ id, combines }) => combines?.toReversed() ?? id))];
    const reason = tasks.length > 0 ? undefined : [...faults.values()][0];
    return { verified: tasks.length > 0, tasks, combination: counting.find((task) => task.combines)?.id, reason, tree };
  }

  private inquiry(repository: Repository): Inquiry {
    return new Inquiry(repository, {
      rules: rulesOf(this.replica.registryOf(repository), repository),
      reconciler: this.reconciler,
      read: (id) => this.tasks.read(id),
      verified: (by, id) => readVerified(this.database, repository.name, by, id),
    });
  }

  private read(ids: string[] = []): Promise<Task[]> {
    return Promise.all(ids.map((id) => this.tasks.read(id)));
  }

  private repository(name: string): Repository {
    return this.replica.installation.repositories.get(name) ?? notFound(`There is no repository ${name}.`);
  }
}
