import { posix } from 'node:path';
import { RECENT_COMMITS, recentCommits } from '../evidence/history';
import { remembering } from '../remembering';
import type { Change } from './cherry-picks';
import type { Comparisons } from './comparisons';

/** The answer is mostly among the first few states, so batches start small. */
const BATCH = { first: 2, most: 128 };

export interface State {
  id: string;
  tree: string;
  /** Those that differ from the first parent's. */
  paths: string[];
}

/** A branch at one tip, as the line of its first parents: the states that it has been in. */
export class Branch {
  private readonly places = new Map<string, number>();
  /** The places in `line` at which each path changes, ascending. */
  private readonly changes = new Map<string, number[]>();
  private readonly remembered = remembering(16);

  private constructor(
    readonly name: string,
    /** Oldest first. */
    private readonly line: State[],
    readonly compare: Comparisons,
  ) {
    for (const [place, { id, paths }] of line.entries()) {
      this.places.set(id, place);
      for (const path of paths) {
        const places = this.changes.get(path) ?? [];
        places.push(place);
        this.changes.set(path, places);
      }
    }
  }

  static async read(compare: Comparisons, name: string, tip: string): Promise<Branch> {
    const commits = await recentCommits(compare.mirror, '%T', ['--first-parent', tip]);
    const line = commits.map(({ id, fields: [tree = ''], paths }) => ({ id, tree, paths }));
    return new Branch(name, line.reverse(), compare);
  }

  get tip(): State {
    return this.line.at(-1) as State;
  }

  async leadsTo(commit: string): Promise<boolean> {
    if (this.places.has(commit)) return true;
    return (await this.compare.mirror.has(commit)) && (await this.compare.forkOf(commit, this.tip.id)) === commit;
  }

  async hasHad(tree: string): Promise<boolean> {
    return (await this.listed(['log', `--max-count=${RECENT_COMMITS}`, '--format=%T', this.tip.id])).has(tree);
  }

  /** The states from the place `first` on, and all that they merged. */
  commitsFrom(first: number): Promise<Set<string>> {
    return this.listed(['rev-list', this.tip.id, `^${(this.line[first - 1] as State).id}`]);
  }

  /** Zero, unless the branch has been in that very state. */
  placeAfterState(commit = ''): number {
    return (this.places.get(commit) ?? -1) + 1;
  }

  /** The first place in `line` that `commit` does not lead to. All places, if the mirror lacks the commit. */
  async placeAfter(commit: string): Promise<number> {
    if (this.places.has(commit)) return this.placeAfterState(commit);
    const count = ['rev-list', '--first-parent', '--count', '--ignore-missing', this.tip.id, `^${commit}`];
    return Math.max(0, this.line.length - Number(await this.compare.mirror.git(count)));
  }

  changesAny(paths: string[], first: number): boolean {
    return paths.some((path) => this.nextChange(path, first) < Infinity);
  }

  /** The commits that change one of the paths, once all have been changed from the place `first` on. None is before `least`. */
  statesChanging(paths: string[], first: number, least: number): State[] {
    const each = paths.map((path) => this.changesOf(path).filter((place) => place >= first));
    const earliest = Math.max(least, ...each.map((places) => places[0] ?? Infinity));
    const places = [...new Set(each.flat())].filter((place) => place >= earliest);
    return places.sort((a, b) => a - b).map((place) => this.line[place] as State);
  }

  /**
   * The first of `states` that has the change already: merging it in once more, as a cherry-pick does, would alter nothing.
   * A path that stands in the way of one state does so until it changes, which rules out most states unasked.
   */
  async firstHolding(states: State[], change: Change): Promise<State | undefined> {
    for (let left = states, size = BATCH.first; left.length > 0; size = Math.min(2 * size, BATCH.most)) {
      const trees = left.slice(0, size).map(({ tree }) => tree);
      const picks = await this.compare.pickOnto(trees, change);
      let next = 0;
      for (const [index, { isHeld, obstacles }] of picks.entries()) {
        const state = left[index] as State;
        if (isHeld) return state;
        const after = this.placeAfterState(state.id);
        next = obstacles.reduce((least, path) => Math.max(least, this.nextChange(path, after)), Math.max(next, after));
      }
      left = left.filter(({ id }) => this.placeAfterState(id) > next);
    }
    return this.deletingAs(states, change);
  }

  /**
   * Across many commits, git takes a file that the change deletes to have been renamed to any like file that others have
   * added, and finds a conflict. So the commit that deleted it is compared with its own parent, where only a real move shows.
   */
  private async deletingAs(states: State[], change: Change): Promise<State | undefined> {
    const deleted = states.length > 0 ? await this.compare.deletedBy(change) : undefined;
    const last = states.findLast(({ paths }) => paths.some((path) => deleted?.has(path)));
    return last && (await this.compare.completes(last.id, change)) ? last : undefined;
  }

  /** The first commit of the line that descends from `commit`, if any does. */
  async stateMerging(commit: string): Promise<State | undefined> {
    if (!(await this.leadsTo(commit))) return undefined;
    let [low, high] = [0, this.line.length - 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if ((await this.compare.forkOf(commit, (this.line[middle] as State).id)) === commit) high = middle;
      else low = middle + 1;
    }
    return this.line[low];
  }

  private nextChange(path: string, first: number): number {
    return this.changesOf(path).find((place) => place >= first) ?? Infinity;
  }

  private listed(args: string[]): Promise<Set<string>> {
    return this.remembered(args.join(' '), async () => new Set((await this.compare.mirror.git(args)).split('\n')));
  }

  /** A file in a submodule changes with the submodule's own path. */
  private changesOf(path: string): number[] {
    return this.changes.get(path) ?? (path.includes('/') ? this.changesOf(posix.dirname(path)) : []);
  }
}
