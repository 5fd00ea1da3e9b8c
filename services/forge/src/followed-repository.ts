import type { Client } from '@countersign/client/client';
import type { ForgeRepository, News, PullRequest } from './forges/forge';
import { FollowedQueue } from './merge-groups/followed-queue';
import type { ForgeSettings } from './parse-forges';
import { FollowedPullRequest, type Surroundings } from './pull-requests/followed-pull-request';
import type { Place } from './pull-requests/state-of';

/** What of a repository is looked at: the list of its pull requests, its merge queue, or one pull request. */
export type Part = 'list' | 'queue' | number;

/** One repository on a forge, with the pull requests that are followed in it. */
export class FollowedRepository implements Surroundings {
  private readonly followed = new Map<number, FollowedPullRequest>();
  /** By task, the parts whose checks show it. */
  private readonly showing = new Map<string, Set<Part>>();
  private readonly queue = new FollowedQueue(this, (number) => this.follow(number));
  private branch?: string;

  constructor(
    readonly name: string,
    private readonly project: string,
    readonly forge: ForgeSettings,
    readonly remote: ForgeRepository,
    readonly tasks: Client,
    readonly publicUrl: string | undefined,
  ) {}

  place = async (): Promise<Place> => ({
    forge: this.forge,
    repository: this.name,
    branch: this.branch ?? (await this.readBranch()),
  });

  is({ name, project }: { name: string; project: string }): boolean {
    return name === this.name && project === this.project;
  }

  /** Two pull requests of one commit share a check. One from a fork yields, so that no stranger can hold up a member's. */
  isSpokenFor({ number, commit, target, fromFork }: PullRequest): boolean {
    return [...this.followed.values()].some(
      ({ pull: other }) =>
        other?.state === 'open' &&
        other.commit === commit &&
        other.target === target &&
        (other.fromFork === fromFork ? other.number < number : fromFork),
    );
  }

  /** Answers what is to be looked at because of it. */
  hear({ pullRequest, rerun }: News): Part[] {
    const asked = [...this.followed].flatMap(([number, { standing }]) =>
      rerun && standing?.reference === rerun ? number : [],
    );
    const numbers = pullRequest === undefined ? asked : [pullRequest];
    for (const number of numbers) this.follow(number).hear(rerun);
    if (numbers.length > 0) return numbers;
    if (rerun) this.queue.reruns.add(rerun);
    return ['list'];
  }

  partsShowing(taskId: string): Part[] {
    return [...(this.showing.get(taskId) ?? [])];
  }

  /** Answers what is to be looked at next. */
  look(part: Part): Promise<Part[]> {
    return part === 'list' ? this.list() : part === 'queue' ? this.lookAtQueue() : this.lookAt(part);
  }

  private async list(): Promise<Part[]> {
    await this.readBranch();
    const unlisted = [
      ...this.followed.keys(),
      ...(await this.tasks.call('list_pull_requests', { repository: this.name })).numbers,
    ];
    const askedAt = performance.now();
    const open = await this.remote.openPullRequests();
    for (const number of unlisted) if (!open.some((pull) => pull.number === number)) this.follow(number).hear();
    for (const pull of open) this.follow(pull.number).learn(pull, askedAt);
    return ['queue', ...this.followed.keys()];
  }

  private async lookAt(number: number): Promise<Part[]> {
    const followed = this.follow(number);
    const isOpen = await followed.look();
    if (!isOpen && followed.isCurrent) this.followed.delete(number);
    const { task, reference = '' } = (isOpen && followed.standing) || {};
    return this.note(number, task ? [task.id, reference.replace(/\/.*/, '')] : []);
  }

  private async lookAtQueue(): Promise<Part[]> {
    return this.note('queue', await this.queue.look());
  }

  /** A task's events went unheeded until it was known here, so a part that shows a new one is looked at once more. */
  private note(part: Part, taskIds: string[]): Part[] {
    const isNew = taskIds.some((id) => !this.showing.get(id)?.has(part));
    for (const [id, parts] of this.showing) if (parts.delete(part) && parts.size === 0) this.showing.delete(id);
    for (const id of taskIds) this.showing.set(id, (this.showing.get(id) ?? new Set()).add(part));
    return isNew ? [part] : [];
  }

  private follow(number: number): FollowedPullRequest {
    const followed = this.followed.get(number) ?? new FollowedPullRequest(number, this);
    this.followed.set(number, followed);
    return followed;
  }

  private async readBranch(): Promise<string> {
    const { repositories } = await this.tasks.call('list_repositories', {});
    const registered = repositories.find(({ name }) => name === this.name);
    if (!registered)
      throw new Error(`No repository ${this.name} is registered. An admin runs \`countersign repo add\`.`);
    if (!this.is(registered))
      throw new Error(
        `${this.name} is registered in the project ${registered.project}, and the forge’s settings have it in ${this.project}.`,
      );
    return (this.branch = registered.branch ?? (await this.remote.defaultBranch()));
  }
}
