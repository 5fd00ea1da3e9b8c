import { isDeepStrictEqual } from 'node:util';
import type { Client } from '@countersign/client/client';
import type { Output } from '@countersign/contracts/operations';
import type { Bookmark, VerifiedChange } from '@countersign/contracts/operations/reconciler';
import type { Repository } from '@countersign/contracts/repository';
import { lastMark } from '@countersign/domain/vouching';
import type { Copy } from '../evidence/copy';
import { type Action, pages } from '../sweep';
import { fateOf } from './fate';

/** A verdict is stored a moment after the time that it bears, and each replica of tasks has its own clock. */
const OVERLAP_MS = 60_000;

type Landing = Action & { operation: 'record_landing' };

const isOnBranch = ({ landed, reverted }: VerifiedChange): boolean => landed !== undefined && !reverted;

/**
 * One look at the verified work of one repository. A look that finds nothing to record leaves a bookmark with tasks, and
 * the next, in whichever process, compares only later verdicts and later commits.
 */
export class RepositorySweep {
  private readonly setting: string;
  private readonly bookmark?: Bookmark;
  /** Each branch as it was first seen. Another loop may fetch at any time. */
  private readonly tips = new Map<string, string | undefined>();
  /** The tasks that this look has found something to record of. */
  private readonly changed = new Set<string>();

  constructor(
    private readonly tasks: Client,
    private readonly repository: Repository,
    private readonly copy: Copy,
    bookmark: Bookmark | undefined,
    private readonly signal: AbortSignal,
  ) {
    this.setting = JSON.stringify([repository.url, repository.branch ?? [copy.head, copy.defaultBranch]]);
    this.bookmark = bookmark?.setting === this.setting ? bookmark : undefined;
  }

  async *actions(): AsyncGenerator<Action[]> {
    const { tasks, bookmark, signal } = this;
    const repository = this.repository.name;
    const isUnmoved = bookmark?.branches.every(({ name, tip }) => this.copy.tipOf(name) === tip);
    for (const { name, tip } of (isUnmoved && bookmark?.branches) || []) this.tips.set(name, tip);
    const since = isUnmoved ? bookmark?.since : undefined;
    let started: string | undefined;
    const list = async (cursor?: number): Promise<Output<'list_verified_changes'>> => {
      const page = await tasks.call('list_verified_changes', { repository, cursor, since }, { signal });
      started ??= page.now;
      return page;
    };

    let isIdle = true;
    // A successor's landing brings the earlier work with it, so successors are looked at first.
    const superseded: VerifiedChange[] = [];
    for await (const page of pages(list)) {
      isIdle = false;
      const waits = (work: VerifiedChange): boolean => work.superseded_by !== undefined && !isOnBranch(work);
      superseded.push(...page.filter(waits));
      yield await this.landings(page.filter((work) => !waits(work)));
    }
    yield await this.landings(superseded.reverse());

    if (isIdle || !started || this.changed.size > 0) return;
    const reached: Bookmark = {
      setting: this.setting,
      branches: [...this.tips].map(([name, tip]) => ({ name, tip })),
      since: new Date(Date.parse(started) - OVERLAP_MS).toISOString(),
    };
    await tasks.call('save_bookmark', { repository, bookmark: reached }, { signal });
  }

  private async landings(works: VerifiedChange[]): Promise<Landing[]> {
    const found: Landing[] = [];
    for (const work of works) {
      const landing = await this.landingOf(work);
      if (!landing || (await this.isOvertaken(work))) continue;
      this.changed.add(work.id);
      found.push(landing);
    }
    return found;
  }

  /** Whether the work has reached the branch as a successor's, which is no landing of its own. */
  private async isOvertaken(work: VerifiedChange): Promise<boolean> {
    if (!work.superseded_by || isOnBranch(work)) return false;
    const { tasks } = await this.tasks.call('get_lineage', { task_id: work.id }, { signal: this.signal });
    const later = tasks.slice(tasks.findIndex(({ id }) => id === work.id) + 1);
    return later.some(({ id, landed }) => landed !== undefined || this.changed.has(id));
  }

  private followedTo({ verified_at, landed }: VerifiedChange, branch: string): string | undefined {
    const { bookmark } = this;
    // Work that landed elsewhere may have been followed on that other branch until now.
    if (!bookmark || verified_at > bookmark.since || (landed && landed.branch !== branch)) return undefined;
    return bookmark.branches.find(({ name }) => name === branch)?.tip;
  }

  private async landingOf(work: VerifiedChange, isFresh = false): Promise<Landing | undefined> {
    const { copy } = this;
    const name = work.follow ?? this.repository.branch ?? copy.stayingOn(work.landed?.branch) ?? copy.defaultBranch;
    if (name === undefined) return undefined;
    if (!this.tips.has(name)) this.tips.set(name, copy.tipOf(name));
    const branch = await copy.branch(name);
    if (!branch) return undefined;
    const { landed, reverted } = await fateOf(work, branch, (id) => copy.obtain(id), this.followedTo(work, name));
    if (!landed || isDeepStrictEqual([landed, reverted], [work.landed, work.reverted])) return undefined;
    const after = lastMark(work);
    // Another replica may have recorded a commit that is newer than this fetch, which looks like a rewritten branch.
    if (!isFresh && after && !(await branch.leadsTo(after))) {
      await copy.fetch();
      return this.landingOf(work, true);
    }
    const reason = reverted
      ? `${reverted.commit} took its change out of ${landed.branch}.`
      : `${landed.commit} brought its change to ${landed.branch}.`;
    return { operation: 'record_landing', input: { task_id: work.id, after, landed, reverted }, reason };
  }
}
