import type { VerifiedChange } from '@countersign/contracts/operations/reconciler';
import type { Task } from '@countersign/contracts/task';
import { lastMark } from '@countersign/domain/vouching';
import type { Branch, Change, State } from './branch';

export type Fate = Pick<Task, 'landed' | 'reverted'>;

/** Fetches a commit that no branch leads to, and says whether it is there now. */
export type Obtain = (commit: string) => Promise<boolean>;

const undone = ({ from, to }: Change): Change => ({ from: to, to: from });

/** Follows one verified change along a branch. Messages and ids prove nothing, so each commit is asked by its files. */
class Follower {
  constructor(
    private readonly work: VerifiedChange,
    private readonly branch: Branch,
    private readonly obtain: Obtain,
  ) {}

  async fate(): Promise<Fate> {
    const { landed, reverted, base } = this.work;
    const known = { landed, reverted };
    const mark = landed?.branch === this.branch.name ? lastMark(known) : undefined;
    if (mark && (await this.branch.leadsTo(mark))) return this.walk(known, mark);

    const found = await this.walk({}, base);
    if (found.landed) return found;
    // A merge may have altered the change, as when it resolved a conflict.
    const merge = await this.branch.stateMerging(this.work.commit);
    if (merge && !(await this.lacks(merge, {})))
      return this.walk({ landed: { commit: merge.id, branch: this.branch.name } }, merge.id);
    // The branch was rewritten, and may have lost the change in that way.
    const { tip } = this.branch;
    return mark && !reverted && (await this.lacks(tip, known)) ? { landed, reverted: { commit: tip.id } } : known;
  }

  private async walk(fate: Fate, after: string): Promise<Fate> {
    const { branch, work } = this;
    const isIn = fate.landed && !fate.reverted;
    const states = branch.statesChanging(work.changed_files, await branch.placeAfter(after));
    const last = states.at(-1);
    // Most work stays, and one look at the end shows that.
    if (isIn && last && (await this.has(last, fate))) return fate;
    for (const state of states) {
      if (!(await (isIn ? this.lacks(state, fate) : this.has(state, fate)))) continue;
      const commit = state.id;
      return this.walk(isIn ? { ...fate, reverted: { commit } } : { landed: { commit, branch: branch.name } }, commit);
    }
    return fate;
  }

  private async has(state: State, fate: Fate): Promise<boolean> {
    if (state.tree === this.work.tree) return true;
    const change = await this.change(fate);
    return change !== undefined && this.branch.compare.holds(state, change);
  }

  /** Where later work has rewritten the same lines, a commit neither has the change nor lacks it. */
  private async lacks(state: State, fate: Fate): Promise<boolean> {
    const change = await this.change(fate);
    return change !== undefined && this.branch.compare.holds(state, undone(change));
  }

  /** After a squash the repository may drop the claimed commit, and then the squash stands for it. */
  private async change({ landed }: Fate): Promise<Change | undefined> {
    const { base, commit, forks = [] } = this.work;
    const isHere = (await this.obtain(commit)) && (await this.obtain(base));
    const { compare } = this.branch;
    const from = isHere ? ((await compare.merged(forks)) ?? (await compare.forkOf(base, commit))) : undefined;
    if (from) return { from, to: commit };
    return landed && (await this.obtain(landed.commit)) ? { from: `${landed.commit}^`, to: landed.commit } : undefined;
  }
}

/** What has become of the change by the branch's tip. It is what was recorded, unless the branch shows otherwise. */
export const fateOf = (work: VerifiedChange, branch: Branch, obtain: Obtain): Promise<Fate> =>
  new Follower(work, branch, obtain).fate();
