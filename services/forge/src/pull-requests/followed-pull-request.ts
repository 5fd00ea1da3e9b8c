import { hash } from 'node:crypto';
import type { Client } from '@countersign/client/client';
import type { PullRequestStanding, PullRequestState } from '@countersign/contracts/operations/forge';
import { checkName, checkOf } from '../checks/check-of';
import { wordingOf } from '../checks/wording';
import type { ForgeRepository, PullRequest, PullRequestCommit } from '../forges/forge';
import { shownChecks } from '../metrics';
import { refusalIn } from '../refusal';
import { type Place, stateOf, trailersIn, userOn } from './state-of';

/**
 * What was shown is trusted for as long as it has stood, within these bounds. An older check may arrive just after it, from
 * another replica or a call that timed out, and someone who can write to the repository may change it at any time.
 */
const TRUST_SHOWN_MS = { least: 5000, most: 15 * 60_000 };

export interface Surroundings {
  tasks: Client;
  remote: ForgeRepository;
  publicUrl?: string;
  place(): Promise<Place>;
  /** Whether another pull request speaks for this one's commit. */
  isSpokenFor(pull: PullRequest): boolean;
}

/**
 * Keeps one pull request and the record in step. What it remembers only spares calls to the forge: what to do is decided
 * by the record every time, so replicas and restarts need nothing of it.
 */
export class FollowedPullRequest {
  /** As last read. */
  pull?: PullRequest;
  standing?: PullRequestStanding;
  private askedAt = -Infinity;
  private changedAt = 0;
  /** The reference of a check that someone asked to run again. */
  private rerun?: string;
  private commits?: { of: string; all: PullRequestCommit[] };
  private shown?: { digest: string; since: string; firstAt: number; trustedUntil: number };

  constructor(
    private readonly number: number,
    private readonly around: Surroundings,
  ) {}

  /** Whether nothing is known to have changed since the forge was asked. */
  get isCurrent(): boolean {
    return this.askedAt > this.changedAt;
  }

  /** Notes that the forge has something new to say of it. */
  hear(rerun = this.rerun): void {
    [this.changedAt, this.rerun] = [performance.now(), rerun];
  }

  /** An answer counts as of when it was asked for, so that a slow list undoes no later read. */
  learn(pull: PullRequest | undefined, askedAt: number): void {
    if (askedAt > this.askedAt) [this.pull, this.askedAt] = [pull, askedAt];
  }

  /** Answers whether it is still open. */
  async look(): Promise<boolean> {
    const { rerun } = this;
    let pull = this.isCurrent ? this.pull : await this.read();
    let extra: Pick<PullRequestState, 'seen' | 'approvals'> = {};
    for (let hasReadApprovals = false; pull?.state === 'open';) {
      if (this.around.isSpokenFor(pull)) {
        this.shown = undefined;
        return true;
      }
      const standing = await this.tell(pull, { ...extra, rerun });
      if (standing.due) {
        // The forge is read after the record, so nothing is claimed on a view older than the last claim.
        pull = await this.read();
        extra = { seen: standing.reference };
        continue;
      }
      if (this.rerun === rerun) this.rerun = undefined;
      const since = await this.show(pull, standing);
      if (standing.approvers.length === 0 || hasReadApprovals) return true;
      hasReadApprovals = true;
      extra = { seen: standing.reference, approvals: await this.approvals(pull, since) };
      if (extra.approvals?.length === 0) return true;
    }
    const { repository } = await this.around.place();
    const end = pull?.state === 'merged' ? 'merged' : pull ? 'closed' : 'deleted';
    await this.around.tasks.call('close_pull_request', { repository, number: this.number, end });
    return false;
  }

  /** How it stands, without acting on it or showing it. */
  async peek(): Promise<PullRequestStanding | undefined> {
    const pull = await this.read();
    return pull?.state === 'open' ? this.tell(pull, {}) : undefined;
  }

  private async read(): Promise<PullRequest | undefined> {
    const askedAt = performance.now();
    const pull = await this.around.remote.pullRequest(this.number);
    this.learn(pull, askedAt);
    return pull;
  }

  private async tell(pull: PullRequest, extra: Partial<PullRequestState>): Promise<PullRequestStanding> {
    const { tasks, remote } = this.around;
    const of = `${pull.commit} ${pull.target}`;
    if (this.commits?.of !== of || extra.seen) this.commits = { of, all: await remote.commits(this.number) };
    const state = stateOf(await this.around.place(), pull, this.commits.all);
    this.standing = await tasks
      .call('follow_pull_request', { ...state, ...extra })
      .catch((error: unknown) => ({ reference: 'refused', obstacle: refusalIn(error), approvers: [] }));
    return this.standing;
  }

  /** Answers since when the forge has shown it. */
  private async show(pull: PullRequest, standing: PullRequestStanding): Promise<string> {
    const { remote, publicUrl } = this.around;
    const name = checkName(pull.target, (await this.around.place()).branch);
    const subject = { name, commit: pull.commit, pullRequest: this.number, publicUrl, named: trailersIn(pull.body) };
    const check = checkOf(subject, standing, wordingOf(standing));
    const digest = hash('sha256', JSON.stringify(check));
    const [now, same] = [performance.now(), this.shown?.digest === digest ? this.shown : undefined];
    if (same && now < same.trustedUntil) return same.since;
    this.shown = undefined;
    const { since } = await remote.show(check);
    const firstAt = same?.firstAt ?? now;
    const trustMs = Math.min(Math.max(now - firstAt, TRUST_SHOWN_MS.least), TRUST_SHOWN_MS.most);
    this.shown = { digest, since, firstAt, trustedUntil: now + trustMs };
    if (!same) shownChecks.inc({ state: check.state });
    return since;
  }

  /** An approval that came before the check asked for one acknowledges nothing. */
  private async approvals(pull: PullRequest, since: string): Promise<PullRequestState['approvals']> {
    const { forge } = await this.around.place();
    return (await this.around.remote.approvals(this.number))
      .filter(({ commit, time }) => commit === pull.commit && Date.parse(time) > Date.parse(since))
      .map(({ login, url }) => ({ user: userOn(forge, login), url }));
  }
}
