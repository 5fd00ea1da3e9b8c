import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@countersign/client/client';
import type { ForgeHost } from '../cluster/forge-host';
import type { Random } from '../random';
import type { SentPullRequest, ShownPullRequest } from './history';

/** The truth of each push in turn. None has the three false ones that would stop the judging. */
const STORIES = [[true], [false], [false, true], [false, true], [true, false], [true, true], [false, false, true]];
/** A push costs Gitea a good part of a second, so they come by the clock. The short pauses overtake a run. */
const PAUSES_MS = [0, 500, 1500, 3000];
/** Every open one is polled, so a long run closes the older ones. */
const MOST_OPEN = 12;

/** An author who opens pull requests and pushes to them, without waiting for any check. */
export class PullRequests {
  readonly history: SentPullRequest[] = [];
  private readonly ending = new AbortController();
  private working?: Promise<void>;

  constructor(
    private readonly host: ForgeHost,
    private readonly random: Random,
  ) {}

  async register(admin: Client): Promise<this> {
    const required_steps = [{ type: 'command' as const, name: 'price', command: 'grep -qx 2 price.txt' }];
    await admin.call('register_repository', {
      name: this.host.repository.name,
      url: this.host.cloneUrl,
      required_steps,
    });
    return this;
  }

  start(): void {
    this.working = this.work();
    // `finish` throws it.
    this.working.catch(() => {});
  }

  /** Pushes nothing more. */
  async finish(): Promise<void> {
    this.ending.abort();
    await this.working;
  }

  /** What the forge has shown of a pull request, asked of it directly. */
  async read(sent: SentPullRequest): Promise<ShownPullRequest> {
    const { statuses, comments } = this.host.repository;
    const pushes = [];
    for (const push of sent.pushes)
      pushes.push({ ...push, statuses: (await statuses(push.commit)).map(({ status }) => status) });
    return { ...sent, pushes, comments: await comments(sent.number) };
  }

  private async work(): Promise<void> {
    // Even the shortest run has a false push.
    for (let story = [false, true]; !this.ending.signal.aborted; story = this.random.pick(STORIES)) {
      await this.tell(story);
      await this.closeOlder();
    }
  }

  private async tell(story: boolean[]): Promise<void> {
    const { repository, author } = this.host;
    const { signal } = this.ending;
    const branch = `change-${this.history.length + 1}`;
    let sent: SentPullRequest | undefined;
    for (const [index, truth] of story.entries()) {
      const files = { 'price.txt': `${truth ? 2 : 3}\nPush ${index + 1} to ${branch}\n` };
      const commit = await repository.commit(files, sent?.pushes.at(-1)?.commit);
      await repository.push(author, commit, branch);
      if (!sent)
        this.history.push(
          (sent = {
            number: await repository.open(author, branch, `Set the price in ${branch}`),
            open: true,
            pushes: [],
          }),
        );
      sent.pushes.push({ commit, truth });
      if (await sleep(this.random.pick(PAUSES_MS), false, { signal }).catch(() => true)) return;
    }
  }

  /** One whose check is not the right one stays open, for the checker to find. */
  private async closeOlder(): Promise<void> {
    const { repository, author } = this.host;
    for (const sent of this.history.filter(({ open }) => open).slice(0, -MOST_OPEN)) {
      const { pushes, comments } = await this.read(sent);
      const { truth, statuses } = pushes.at(-1)!;
      if (statuses.at(-1) !== (truth ? 'success' : 'failure') || comments.length !== 1) continue;
      await author.call('PATCH', `${repository.api}/pulls/${sent.number}`, { state: 'closed' });
      sent.open = false;
    }
  }
}
