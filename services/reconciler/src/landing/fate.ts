import type { VerifiedChange } from '@countersign/contracts/operations/reconciler';
import type { Task } from '@countersign/contracts/task';
import { lastMark } from '@countersign/domain/vouching';
import type { Branch, State } from './branch';
import type { Change } from './cherry-picks';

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
    /** The states before this place have been compared before. */
    private readonly firstUnseen: number,
  ) {}

  async fate(): Promise<Fate> {
    const { landed, reverted, base } = this.work;
    const known = { landed, reverted };
    if (await this.hasNoNews()) return known;
    const mark = landed?.branch === this.branch.name ? lastMark(known) : undefined;
    if (mark && (await this.branch.leadsTo(mark))) return this.walk(known, mark);

    const found = await this.walk({}, base);
    if (found.landed) return found;
    // A merge may have altered the change, as when it resolved a conflict.
    const merge = await this.branch.stateMerging(this.work.commit);
    if (merge && !(await this.firstLacking([merge], {})))
      return this.walk({ landed: { commit: merge.id, branch: this.branch.name } }, merge.id);
    // The branch was rewritten, and may have lost the change in that way.
    const { tip } = this.branch;
    const isLost = mark && !reverted && (await this.firstLacking([tip], known));
    return isLost ? { landed, reverted: { commit: tip.id } } : known;
  }

  private async hasNoNews(): Promise<boolean> {
    const { branch, work, firstUnseen } = this;
    if (firstUnseen === 0 || branch.changesAny(work.changed_files, firstUnseen)) return false;
    return !(await branch.commitsFrom(firstUnseen)).has(work.commit);
  }

  private async walk(fate: Fate, after: string): Promise<Fate> {
    const { branch, work } = this;
    const states = branch.statesChanging(work.changed_files, await branch.placeAfter(after), this.firstUnseen);
    if (!fate.landed || fate.reverted) {
      const landing = await this.firstHaving(states, fate);
      return landing ? this.walk({ landed: { commit: landing.id, branch: branch.name } }, landing.id) : fate;
    }
    // Most work stays, and one look at the end shows that.
    if (await this.firstHaving(states.slice(-1), fate)) return fate;
    const revert = await this.firstLacking(states, fate);
    return revert ? this.walk({ ...fate, reverted: { commit: revert.id } }, revert.id) : fate;
  }

  private async firstHaving(states: State[], fate: Fate): Promise<State | undefined> {
    const same = states.find(({ tree }) => tree === this.work.tree);
    const earlier = same ? states.slice(0, states.indexOf(same)) : states;
    const change = earlier.length > 0 && (await this.change(fate));
    return (change && (await this.branch.firstHolding(earlier, change))) || same;
  }

  /** Where later work has rewritten the same lines, a commit neither has the change nor lacks it. */
  private async firstLacking(states: State[], fate: Fate): Promise<State | undefined> {
    const change = states.length > 0 && (await this.change(fate));
    return change ? this.branch.firstHolding(states, undone(change)) : undefined;
  }

  /** After a squash the repository may drop the claimed commit, and then the squash stands for it. */
  private async change({ landed }: Fate): Promise<Change | undefined> {
    const { base, commit, forks = [] } = this.work;
    const { compare } = this.branch;
    const isHere = (await this.obtain(commit)) && (await this.obtain(base));
    const from = isHere ? ((await compare.merged(forks)) ?? (await compare.forkOf(base, commit))) : undefined;
    if (from) return compare.changeBetween(from, commit);
    if (!landed || !(await this.obtain(landed.commit))) return undefined;
    return compare.changeBetween(`${landed.commit}^`, landed.commit);
  }
}

/**
 * What has become of the change by the branch's tip. It is what was recorded, unless the branch shows otherwise.
 * `followedTo` is an earlier tip at which the record was found right.
 */
export const fateOf = (work: VerifiedChange, branch: Branch, obtain: Obtain, followedTo?: string): Promise<Fate> =>
  new Follower(work, branch, obtain, branch.placeAfterState(followedTo)).fate();
