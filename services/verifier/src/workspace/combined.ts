import { type Foundation, nameWork, type Stacked } from '@countersign/contracts/foundation';
import type { Combination, DispatchedRepository, VerifiedWork } from '@countersign/contracts/run';
import { ClaimFailed } from '@countersign/proof/inconclusive';
import { some } from '@countersign/proof/wording';
import type { Span } from '@countersign/repo/git/merging';
import type { Mirror } from '@countersign/repo/git/mirror';
import { Stack, Unstackable } from '@countersign/repo/git/stack';
import { storeOf } from './heads';
import type { OpenMirror } from './mirror-cache';

function asFailure(error: unknown): never {
  throw error instanceof Unstackable ? new ClaimFailed(error.message, { cause: error }) : error;
}

/** Puts verified changes on one base, as a merge queue should have. */
class Combiner {
  private readonly mirror: Mirror;

  constructor(
    private readonly opened: OpenMirror,
    private readonly name: string,
    private readonly base: string,
  ) {
    this.mirror = opened.mirror;
  }

  async require(commit: string, { members, needs }: Combination): Promise<void> {
    const { mirror, base } = this;
    await this.fetch([commit, base], 'Push it there, and ask again.');
    if (!(await this.leadsTo(commit, base))) throw new ClaimFailed(`${commit} does not descend from ${base}.`);
    if (await mirror.sameTree(base, commit))
      throw new ClaimFailed(
        `${commit} has the files of ${base}. Name as the base the commit before the tasks’ changes.`,
      );
    const needed: Foundation[] = [];
    for (const [work, ...successors] of needs) needed.push((await this.latestInBase(successors)) ?? work);
    const lacking = await this.lacking(needed).catch(asFailure);
    if (lacking?.count)
      throw new ClaimFailed(
        `The tasks build on ${nameWork(lacking)}, which ${base} lacks. Name that too, or land it first.`,
      );

    let expected = base;
    for (const work of await this.toApply(members)) {
      const result = await mirror.pick(expected, await this.changeOf(work));
      if ('conflicts' in result) {
        throw new ClaimFailed(
          `The verified change of ${work.task_id} conflicts with the base or the other tasks in ${some(result.conflicts)}. Whatever resolves that needs a verdict of its own.`,
        );
      }
      expected = result.merged;
    }
    if (await mirror.sameTree(expected, commit)) return;
    const paths = (await mirror.git(['diff-tree', '-r', '-z', '--name-only', expected, commit])).split('\0');
    throw new ClaimFailed(
      `${commit} is not ${base} with the verified changes of ${some(members.map(({ task_id }) => task_id))} and nothing else: it differs in ${some(paths.filter(Boolean))}.`,
    );
  }

  /** Later work may have rewritten the lines of what has landed. Stacked work follows what it was made on. */
  private async toApply(members: VerifiedWork[]): Promise<VerifiedWork[]> {
    const open: VerifiedWork[] = [];
    for (const work of members) if (!(await this.hasLanded(work))) open.push(work);
    const depths = new Map<VerifiedWork, number>();
    for (const work of open) {
      await this.fetch(
        [work.base, work.commit],
        `${work.task_id} was verified with it, so keep it there until that lands.`,
      );
      const own = new Set((await this.mirror.git(['rev-list', work.commit, `^${this.base}`])).split('\n'));
      const isBeneath = ({ task_id, commit }: VerifiedWork): boolean => own.has(commit) || work.after.includes(task_id);
      depths.set(work, open.filter(isBeneath).length);
    }
    return open.sort((a, b) => (depths.get(a) ?? 0) - (depths.get(b) ?? 0));
  }

  private async hasLanded({ landed }: VerifiedWork): Promise<boolean> {
    return landed !== undefined && (await this.leadsTo(this.base, landed));
  }

  private stackOn(base: string): Stack {
    return new Stack(storeOf(this.opened), base, base);
  }

  private async lacking(foundations: Foundation[]): Promise<Stacked | undefined> {
    return (await this.stackOn(this.base).build(foundations)).summary();
  }

  private async latestInBase(line: Foundation[]): Promise<Foundation | undefined> {
    for (const work of line.toReversed()) {
      try {
        if (!(await this.lacking([work]))?.count) return work;
      } catch (error) {
        if (!(error instanceof Unstackable)) throw error;
      }
    }
    return undefined;
  }

  /** What was judged, and not all that the commit has: on a followed branch, that is only what its merge added to the tip. */
  private async changeOf({ task_id, base, commit, stacked, tree }: VerifiedWork): Promise<Span> {
    const stack = this.stackOn(base);
    const to = await stack.replay(stacked, commit).catch(asFailure);
    if (!tree || tree === (await this.mirror.treeOf(to))) return { from: stack.top, to };
    throw new ClaimFailed(`The files that were verified for ${task_id} cannot be made again. Supersede it.`);
  }

  private async fetch(ids: string[], advice: string): Promise<void> {
    const held = await this.opened.obtain([...new Set(ids)]);
    const missing = ids.find((id) => !held.includes(id));
    if (missing) throw new ClaimFailed(`${missing} is not a commit of ${this.name}. ${advice}`);
  }

  /** The mirror has all of the history of `commit`, so one that it lacks is no ancestor. */
  private async leadsTo(commit: string, ancestor: string): Promise<boolean> {
    return (await this.mirror.has(ancestor)) && (await this.mirror.mergeBase(ancestor, commit)) === ancestor;
  }
}

/** Throws ClaimFailed unless the commit's files are exactly the base's with each member's verified change. */
export const requireCombined = (
  opened: OpenMirror,
  { name, base }: DispatchedRepository,
  commit: string,
  combination: Combination,
): Promise<void> => new Combiner(opened, name, base as string).require(commit, combination);
