import { limits } from '@countersign/contracts/limits';
import { log } from '@countersign/runtime/log';
import { z } from 'zod';
import type { Approval, Check, ForgeRepository, MergeGroup, PullRequest, PullRequestCommit } from '../forge';
import { Comment, Commit, Pull, Ref, Review, Status, User } from './answers';
import { type GiteaApi, GiteaRefusal } from './api';

const STATES = { running: 'pending', waiting: 'pending', passed: 'success', failed: 'failure' } as const;
const MARK = '<!-- countersign -->';
const TITLE_LENGTH = 130;

function orAbsent(error: unknown): undefined {
  if (error instanceof GiteaRefusal && error.status === 404) return undefined;
  throw error;
}

/** An author can block our user, which refuses its comments. That must not freeze the status. */
function unlessForbidden(err: unknown): void {
  if (!(err instanceof GiteaRefusal && err.status === 403)) throw err;
  log.warn({ err }, 'the forge refused a comment');
}

/** Shows a check as a commit status, and as one comment that is kept up to date. */
export class GiteaRepository implements ForgeRepository {
  private ownId?: number;

  constructor(
    private readonly api: GiteaApi,
    private readonly path: string,
  ) {}

  async defaultBranch(): Promise<string> {
    return (await this.api.get(this.path, z.object({ default_branch: z.string() }))).default_branch;
  }

  openPullRequests(): Promise<PullRequest[]> {
    return this.api.list(`${this.path}/pulls?state=open&sort=oldest`, z.array(Pull));
  }

  async pullRequest(number: number): Promise<PullRequest | undefined> {
    const pull = await this.api.get(`${this.path}/pulls/${number}`, Pull).catch(orAbsent);
    if (!pull?.fromFork || pull.state !== 'open') return pull;
    // A fork's new commit is named before it has been copied here, and a verifier would find that it does not exist.
    const refs = await this.api.get(`${this.path}/git/refs/pull/${number}/head`, z.union([Ref, z.array(Ref)]));
    return { ...pull, commit: [refs].flat()[0]?.object.sha ?? pull.commit };
  }

  async commits(number: number): Promise<PullRequestCommit[]> {
    const path = `${this.path}/pulls/${number}/commits?verification=false&files=false`;
    return (await this.api.list(path, z.array(Commit), limits.listItems)).reverse();
  }

  async approvals(number: number): Promise<Approval[]> {
    const reviews = await this.api.list(`${this.path}/pulls/${number}/reviews`, z.array(Review));
    const decisive = reviews.filter(({ state }) => state === 'APPROVED' || state === 'REQUEST_CHANGES');
    return decisive.flatMap((review) => {
      const { user, state, dismissed, commit_id: commit, updated_at: time, html_url: url } = review;
      const isLast = decisive.findLast((other) => other.user?.id === user?.id) === review;
      return user && isLast && state === 'APPROVED' && !dismissed ? { login: user.login, commit, time, url } : [];
    });
  }

  async mergeGroups(): Promise<MergeGroup[]> {
    return [];
  }

  async fetchLogin(): Promise<undefined> {
    return undefined;
  }

  /** The comment comes first, so whoever approves after the status has had the disclosures before them. */
  async show(check: Check): Promise<{ since: string }> {
    this.ownId ??= (await this.api.get('/user', User)).id;
    if (check.pullRequest !== undefined)
      await this.comment(check.pullRequest, `${MARK}\n${check.details}`).catch(unlessForbidden);
    return { since: (await this.status(check)).created_at };
  }

  private async status({
    name: context,
    commit,
    state,
    title,
    reference,
    link,
  }: Check): Promise<z.infer<typeof Status>> {
    const description = `${title.slice(0, TITLE_LENGTH).toWellFormed()} [${reference}]`;
    const Combined = z.object({ statuses: z.array(Status).nullable() }).transform(({ statuses }) => statuses ?? []);
    const shown = (await this.api.list(`${this.path}/commits/${commit}/status`, Combined)).find(
      (each) => each.context === context,
    );
    if (shown?.status === STATES[state] && shown.description === description && shown.creator?.id === this.ownId)
      return shown;
    const status = { context, state: STATES[state], description, target_url: link };
    return Status.parse(await this.api.write('POST', `${this.path}/statuses/${commit}`, status));
  }

  private async comment(number: number, body: string): Promise<void> {
    const thread = `${this.path}/issues/${number}/comments`;
    const own = async (): Promise<z.infer<typeof Comment>[]> =>
      (await this.api.get(thread, z.array(Comment))).filter(
        (each) => each.user?.id === this.ownId && each.body.startsWith(MARK),
      );
    let comments = await own();
    if (comments.length === 0) {
      await this.api.write('POST', thread, { body });
      // Another replica may have done the same.
      comments = await own();
    }
    const [first, ...doubles] = comments;
    if (first && first.body !== body)
      await this.api.write('PATCH', `${this.path}/issues/comments/${first.id}`, { body });
    for (const { id } of doubles) await this.api.write('DELETE', `${this.path}/issues/comments/${id}`).catch(orAbsent);
  }
}
