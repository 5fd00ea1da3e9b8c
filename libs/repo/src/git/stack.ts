import { type Foundation, nameWork, type Stacked } from '@countersign/contracts/foundation';
import { commitOf, forksOf, type Git, holds, isAncestor, mergeAll, mergeTrees, type Span, treeOf } from './merging';

export interface Store {
  git: Git;
  /** Fetches a commit that is not here, and says whether it is now. */
  obtain(commit: string, bundled?: boolean): Promise<boolean>;
  /** A partial clone may lack the files that a merge starts from. */
  isPartial?: boolean;
}

/** The work that a task builds on cannot be put together, which is nothing that its maker could mend. */
export class Unstackable extends Error {
  override readonly name = 'Unstackable';
}

type Joined = { merged: string; forks: string[] } | { conflicts: string[] };

/** How many commits are asked whether they are a copy of other work. Each takes a merge. */
const SEARCHED = 50;
const PATHS_NAMED = 20;

export const namePaths = (paths: string[]): string => paths.slice(0, PATHS_NAMED).join(', ');

/** A task's base with the verified work that the task builds on, as the verifier judges it and as an agent starts from it. */
export class Stack {
  /** It is `start` for as long as that lacks none of the work. */
  top: string;
  private readonly brought: (Stacked['work'][number] & Span)[] = [];
  /** Commits whose change the top has without descending from them, as after a squash. */
  private readonly copied: string[] = [];
  /** Commits that were superseded or reverted. What is stacked on one is merged without it. */
  private readonly discarded: string[] = [];

  /** `place` is what people call the start. */
  constructor(
    private readonly store: Store,
    readonly start: string,
    private readonly place: string,
  ) {
    this.top = start;
  }

  /** Whether git's own merge onto the top is the right one. */
  get isPlain(): boolean {
    return this.copied.length + this.discarded.length === 0;
  }

  /** Each must come after those that it builds on. `claimed` is the commit that will be joined, if there is one yet. */
  async build(foundations: Foundation[], claimed?: string): Promise<this> {
    for (const work of foundations) {
      await this.add(work, claimed);
      for (const commit of work.replaces) {
        if (!(await isAncestor(this.store.git, commit, this.top))) this.discarded.push(commit);
      }
    }
    return this;
  }

  /** Merges onto the top what is the commit's own. The stack stays as it is. */
  async join(commit: string): Promise<Joined> {
    const { git } = this.store;
    const own = (await git(['rev-list', commit, `^${this.top}`, '--'])).split('\n').filter(Boolean);
    if (own.length === 0) return { merged: this.top, forks: [commit] };
    const known = [...this.copied, ...this.discarded.filter((id) => own.includes(id))];
    const joined = await this.merge(commit, known);
    if ('merged' in joined || (this.isPlain && this.top === this.start)) return joined;
    // A rebase leaves copies of the others' commits beneath the work, and those conflict with what it then does to their lines.
    for (const beneath of own.slice(1).slice(-SEARCHED)) {
      const tried = await this.merge(beneath, known);
      if ('merged' in tried && (await this.addsNothing(tried.merged))) return this.merge(commit, [...known, beneath]);
    }
    return joined;
  }

  /** Repeats the merges of a verdict, whatever has become of their tasks since, and gives the one with the claimed commit. */
  async replay(stacked: Stacked | undefined, claimed: string): Promise<string> {
    const { work = [], count = 0, forks } = stacked ?? {};
    const fail = (cause: string): never => {
      throw new Unstackable(`The files that were verified for ${claimed} cannot be made again: ${cause}.`);
    };
    const repeat = async (commit: string, from: string[] = []): Promise<string> => {
      if (!(await this.store.obtain(commit, true))) fail(`${commit} can no longer be fetched`);
      const joined = await this.merge(commit, from);
      return 'merged' in joined ? joined.merged : fail(`${commit} does not merge as it did`);
    };
    if (work.length < count) fail('it builds on more unlanded tasks than are on record');
    for (const each of work) this.top = await repeat(each.commit, each.forks);
    if (stacked && stacked.tree !== (await treeOf(this.store.git, this.top)))
      fail(`${nameWork(stacked)} does not merge as it did`);
    return repeat(claimed, forks);
  }

  /** The top, as a commit that git takes to have all the work that it has a copy of. */
  forMerging(): Promise<string> {
    return this.knowing(this.copied);
  }

  /** Undefined where the start alone tells all there is to know. */
  async summary(forks: string[] = [], claimed?: string): Promise<Stacked | undefined> {
    const { git } = this.store;
    if (this.isPlain && this.top === this.start) return undefined;
    const usual = claimed ? await forksOf(git, this.start, claimed) : [];
    const isStacked = forks.some((fork) => !usual.includes(fork));
    if (!isStacked && this.top === this.start) return undefined;
    const work = this.brought.map(({ task_id, commit, forks }) => ({ task_id, commit, forks }));
    return { tree: await treeOf(git, this.top), count: work.length, work, ...(isStacked && { forks }) };
  }

  private async add(work: Foundation, claimed?: string): Promise<void> {
    const { git, obtain } = this.store;
    const { task_id, commit, landed, reverted, bundled } = work;
    const isHere = await obtain(commit, bundled);
    const isMerged = isHere && (await isAncestor(git, commit, this.start));
    const hasLanded = isMerged || (landed !== undefined && (await isAncestor(git, landed, this.start)));
    const isCopied = isHere && !isMerged;
    if (hasLanded || reverted) {
      const change = isHere && (work.needed || reverted) ? await this.changeOf(work) : undefined;
      // The reconciler may not have seen the latest revert or landing yet.
      const isGone = reverted
        ? !(change && (await holds(git, this.start, change)))
        : change && (await holds(git, this.start, { from: change.to, to: change.from }));
      if (isGone && work.needed) {
        throw new Unstackable(
          `The work of ${task_id} has been reverted${reverted ? ` by ${reverted}` : ` in ${this.place}`}. It must land again or be superseded, or the assigner must drop the dependency.`,
        );
      }
      return void (isCopied && (isGone ? this.discarded : this.copied).push(commit));
    }

    // After a squash the repository may drop the commit, and a maker may well start from the squash.
    const takesLanding = landed && (!isHere || (claimed && (await isAncestor(git, landed, claimed))));
    if (takesLanding && (await obtain(landed))) {
      await this.bring(work, landed);
      return void (isHere && this.copied.push(commit));
    }
    if (isHere) return this.bring(work, commit);
    throw new Unstackable(
      `${commit}, the work of ${task_id}, can no longer be fetched. It must be pushed again or superseded, or the assigner must drop the dependency.`,
    );
  }

  private async bring(work: Foundation, commit: string): Promise<void> {
    const { task_id } = work;
    if (await isAncestor(this.store.git, commit, this.top)) return;
    const joined = await this.join(commit);
    const isIn = 'merged' in joined && (await this.addsNothing(joined.merged));
    // Nobody records the landing of what came in a bundle, and any other may be too new.
    const mayHaveLanded = commit === work.commit && (work.bundled || 'conflicts' in joined);
    if (isIn || (mayHaveLanded && (await this.wasCopied(work)))) return void this.copied.push(commit);
    if ('conflicts' in joined) throw new Unstackable(await this.describeConflict(task_id, joined.conflicts));
    this.brought.push({ task_id, commit, forks: joined.forks, from: this.top, to: joined.merged });
    this.top = joined.merged;
  }

  private async merge(commit: string, known: string[]): Promise<Joined> {
    const { git, obtain, isPartial } = this.store;
    const onto = await this.knowing(known);
    const forks = await forksOf(git, onto, commit);
    if (forks.length === 0) return { conflicts: [] };
    if (forks[0] === this.top && forks.length === 1) return { merged: commit, forks };
    for (const fork of isPartial ? forks : []) await obtain(fork);
    const result = await mergeTrees(git, onto, commit);
    if ('conflicts' in result) return result;
    return { merged: await commitOf(git, result.tree, [this.top, commit], 'Merge the claim'), forks };
  }

  private async knowing(commits: string[]): Promise<string> {
    const { top } = this;
    return commits.length > 0 ? commitOf(this.store.git, `${top}^{tree}`, [...new Set([top, ...commits])], top) : top;
  }

  private async addsNothing(merged: string): Promise<boolean> {
    return (await treeOf(this.store.git, merged)) === (await treeOf(this.store.git, this.top));
  }

  /** Undefined for work that has no change of its own, or where it is unknown where that starts. */
  private async changeOf({ commit, base, forks, bundled }: Foundation): Promise<Span | undefined> {
    const { git, obtain } = this.store;
    const starts = forks ?? ((await obtain(base, bundled)) ? await forksOf(git, base, commit) : []);
    const from = await mergeAll(git, starts);
    return from && (await treeOf(git, from)) !== (await treeOf(git, commit)) ? { from, to: commit } : undefined;
  }

  /** Whether the start has had the work, though later commits have changed its lines. */
  private async wasCopied(work: Foundation): Promise<boolean> {
    const { git } = this.store;
    const change = await this.changeOf(work);
    if (!change) return false;
    const [path = ''] = await this.pathsOf(change);
    const since = ['rev-list', '--first-parent', '--reverse', this.start, `^${work.commit}`, '--', `:(literal)${path}`];
    for (const commit of (await git(since)).split('\n').filter(Boolean).slice(0, SEARCHED)) {
      if (await holds(git, commit, change)) return true;
    }
    return false;
  }

  private async pathsOf({ from, to }: Span): Promise<string[]> {
    return (await this.store.git(['diff-tree', '-r', '--name-only', '-z', from, to])).split('\0').filter(Boolean);
  }

  private async describeConflict(task_id: string, conflicts: string[]): Promise<string> {
    const work: Stacked['work'] = [];
    for (const each of this.brought) {
      if ((await this.pathsOf(each)).some((path) => conflicts.includes(path))) work.push(each);
    }
    const other = work.length > 0 ? nameWork({ work, count: work.length }) : this.place;
    const fault =
      conflicts.length > 0 ? `conflicts with ${other} in ${namePaths(conflicts)}` : `shares no history with ${other}`;
    return `The work of ${task_id} ${fault}. It must be superseded by work that merges, or the assigner must drop the dependency.`;
  }
}
