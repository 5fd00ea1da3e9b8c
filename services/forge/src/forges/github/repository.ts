import { z } from 'zod';
import type { Approval, Check, ForgeRepository, MergeGroup, PullRequest, PullRequestCommit } from '../forge';
import type { Calls } from './calls';
import { showCheck } from './check-runs';
import { hasStatus } from './failures';
import { readMergeGroups } from './merge-queue';

/** GitHub lists no more of a pull request's commits. */
const LISTED_COMMITS = 250;
/** GitHub's own name for a user who was deleted. */
const NOBODY = 'ghost';

/** Someone who is not a user is null or an empty object. */
const User = z.object({ login: z.string().optional() }).nullable();
const Repository = z.object({ default_branch: z.string(), clone_url: z.string() });
const End = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.int() }).nullable() });

const Pull = z
  .object({
    number: z.int(),
    html_url: z.string(),
    title: z.string(),
    body: z.string().nullable(),
    user: User,
    state: z.enum(['open', 'closed']),
    merged_at: z.string().nullable(),
    draft: z.boolean().default(false),
    head: End,
    base: End,
  })
  .transform(({ number, html_url: url, title, body, user, state, merged_at, draft, head, base }): PullRequest => ({
    ...{ number, url, title, body: body ?? '', author: user?.login ?? NOBODY, draft },
    ...{ commit: head.sha, branch: head.ref, fromFork: head.repo?.id !== base.repo?.id, target: base.ref },
    state: merged_at ? 'merged' : state,
  }));

const Commits = z.array(
  z
    .object({
      commit: z.object({ message: z.string() }),
      parents: z.array(z.object({})),
      author: User,
      committer: User,
    })
    .transform(({ commit: { message }, parents, author, committer }): PullRequestCommit => ({
      message,
      logins: parents.length > 1 ? [] : [...new Set([author, committer].flatMap((user) => user?.login ?? []))],
    })),
);
const Comparison = z.object({ commits: Commits }).transform(({ commits }) => commits);

const Review = z.object({
  user: User,
  state: z.string(),
  commit_id: z.string().nullable(),
  submitted_at: z.string().nullish(),
  html_url: z.string(),
});

const plain = (address: string): string => address.toLowerCase().replace(/(?:\.git)?\/*$/, '');

export class GitHubRepository implements ForgeRepository {
  /** Tokens have a rate limit of their own, so with this a fetch need not wait for the repository's to end. */
  private cloneUrl?: string;

  constructor(readonly calls: Calls) {}

  async defaultBranch(): Promise<string> {
    return (await this.describe()).default_branch;
  }

  /** The oldest come first, so that a new one changes only the last page. */
  async openPullRequests(): Promise<PullRequest[]> {
    const listed = await this.calls.list('/pulls', { state: 'open', sort: 'created', direction: 'asc' }, z.array(Pull));
    return [...new Map(listed.map((each) => [each.number, each])).values()];
  }

  pullRequest(pull_number: number): Promise<PullRequest | undefined> {
    return this.calls.read('/pulls/{pull_number}', { pull_number }, Pull).catch(async (error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      // GitHub says the same of a repository that the App has lost, for which this throws.
      await this.describe();
      return undefined;
    });
  }

  async commits(pull_number: number): Promise<PullRequestCommit[]> {
    const listed = await this.calls.list('/pulls/{pull_number}/commits', { pull_number }, Commits);
    const pull = listed.length < LISTED_COMMITS ? undefined : await this.pullRequest(pull_number);
    if (!pull) return listed;
    return this.calls.list('/compare/{basehead}', { basehead: `${pull.target}...${pull.commit}` }, Comparison);
  }

  /** After a push GitHub may move an old review's `commit` to the new head. Its `time` stays. */
  async approvals(pull_number: number): Promise<Approval[]> {
    const reviews = await this.calls.list('/pulls/{pull_number}/reviews', { pull_number }, z.array(Review));
    const deciding = reviews.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
    const lastOfEach = new Map(deciding.map((review) => [review.user?.login, review]));
    return [...lastOfEach].flatMap(([login, { state, commit_id: commit, submitted_at: time, html_url: url }]) =>
      state === 'APPROVED' && login && commit && time ? { login, commit, time, url } : [],
    );
  }

  mergeGroups(branch: string): Promise<MergeGroup[]> {
    return readMergeGroups(this.calls, branch);
  }

  show(check: Check): Promise<{ since: string }> {
    return showCheck(this.calls, check);
  }

  /** Addresses are compared as text, since git may find another host in one than a parser of ours would. */
  async fetchLogin(url: string): ReturnType<ForgeRepository['fetchLogin']> {
    if (plain(url) !== this.cloneUrl) await this.describe();
    if (plain(url) !== this.cloneUrl) return undefined;
    const { app, owner, repo } = this.calls;
    return { username: 'x-access-token', password: (await app.issue(owner, repo, { contents: 'read' })).token };
  }

  private async describe(): Promise<z.infer<typeof Repository>> {
    const described = await this.calls.read('', {}, Repository);
    this.cloneUrl = plain(described.clone_url);
    return described;
  }
}
