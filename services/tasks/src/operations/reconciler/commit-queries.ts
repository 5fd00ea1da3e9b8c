import { sees } from '@countersign/contracts/actor';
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
import type { Reads } from '../../store/reads';
import { readVerified } from '../../store/tasks/verified-tasks';
import { FETCH_SECONDS, Inquiry } from './inquiry';
import { ReconcilerLink } from './reconciler-link';

/** Looks a verdict up by the files that it is about, for those who ask about a commit. */
@Injectable()
export class CommitQueries {
  constructor(
    private readonly replica: Replica,
    private readonly reconciler: ReconcilerLink,
    private readonly tasks: TaskReader,
    private readonly writer: Writer,
  ) {}

  @Handles('get_tree')
  async tree({ name, tree }: Parsed<'get_tree'>, { reads }: Call): Promise<TreeVerdict> {
    const repository = this.repository(reads, name);
    return this.verdictOf(reads, repository, await readVerified(reads, name, 'tree', tree), tree);
  }

  /** A commit's tree is learnt from a run or from the repository, and never from the caller. */
  @Handles('get_commit')
  async commit({ name, sha: commit }: Parsed<'get_commit'>, { reads }: Call): Promise<TreeVerdict> {
    const repository = this.repository(reads, name);
    const claimed = (await readVerified(reads, name, 'commit', commit)).filter(judgedAsClaimed);
    const tree =
      claimed.map(({ claims }) => claims.at(-1)?.result?.tree).find(Boolean) ??
      (await this.reconciler.ask('tree', { url: repository.url, commit }, FETCH_SECONDS)).tree;
    const alike = tree ? await readVerified(reads, name, 'tree', tree) : [];
    return this.verdictOf(reads, repository, [...alike, ...claimed], tree);
  }

  /** The rule cannot ask the reconciler whether a member's base counts, so that is done first. */
  @Handles('check_commit')
  async check({ wait, ...asked }: Parsed<'check_commit'>, call: Call): Promise<Task> {
    const { reads } = call;
    await this.writer.sync();
    const repository = this.repository(reads, asked.name);
    const members = await this.read(reads, asked.tasks);
    requireCombinable(this.replica.registryOf(repository), repository, members);
    const fault = await this.inquiry(reads, repository).firstFault(members);
    if (fault) refuseMember(fault);
    const task = await this.writer.submit('check_commit', asked, call);
    return wait ? this.tasks.verdict(reads, task.id, wait) : task;
  }

  /** What an attestation needs to know besides the task's own events. */
  async surroundingsOf(reads: Reads, task: Task): Promise<Pick<QuestionInput<'attest'>, 'rules' | 'base_fault'>> {
    if (!task.repository) return {};
    // A verdict that came only after this would be signed without the two checks.
    for (const each of [task, ...(await this.read(reads, task.combines))]) requireStanding(each);
    const repository = this.repository(reads, task.repository.name);
    const base_fault = await this.inquiry(reads, repository).begin(task).faultBeneath(task);
    return { rules: rulesOf(this.replica.registryOf(repository), repository), base_fault };
  }

  /** Why the task's verdict would not count on this branch, which need not be the repository's. */
  async whyNotCounting(reads: Reads, task: Task, branch: string): Promise<string | undefined> {
    return this.inquiry(reads, { ...this.repository(reads, task.repository?.name ?? ''), branch }).faultOf(task);
  }

  private async verdictOf(
    reads: Reads,
    repository: Repository,
    found: Task[],
    tree: string | undefined,
  ): Promise<TreeVerdict> {
    const faults = new Map<string, string | undefined>();
    for (const task of found)
      if (!faults.has(task.id)) faults.set(task.id, await this.inquiry(reads, repository).faultOf(task));
    const counting = found.filter(({ id }) => !faults.get(id));
    const tasks = [...new Set(counting.flatMap(({ id, combines }) => combines?.toReversed() ?? id))];
    const reason = tasks.length > 0 ? undefined : [...faults.values()][0];
    return { verified: tasks.length > 0, tasks, combination: counting.find((task) => task.combines)?.id, reason, tree };
  }

  private inquiry(reads: Reads, repository: Repository): Inquiry {
    return new Inquiry(repository, {
      rules: rulesOf(this.replica.registryOf(repository), repository),
      reconciler: this.reconciler,
      read: (id) => this.tasks.read(reads, id),
      verified: (by, id) => readVerified(reads, repository.name, by, id),
    });
  }

  /** One by one, so that the first id that names nothing is the one refused, whichever is found out soonest. */
  private async read(reads: Reads, ids: string[] = []): Promise<Task[]> {
    const tasks = [];
    for (const id of ids) tasks.push(await this.tasks.read(reads, id));
    return tasks;
  }

  private repository({ sight }: Reads, name: string): Repository {
    const found = this.replica.installation.repositories.get(name);
    return found && sees(sight, found.project) ? found : notFound(`There is no repository ${name}.`);
  }
}
