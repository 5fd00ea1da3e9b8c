import { posix } from 'node:path';
import { type Git, holds, mergeAll } from '@countersign/repo/git/merging';
import type { Mirror } from '@countersign/repo/git/mirror';
import { RECENT_COMMITS, recentCommits } from '../evidence/history';
import { remembering } from '../remembering';

export interface State {
  id: string;
  tree: string;
  /** Those that differ from the first parent's. */
  paths: string[];
}

/** What one commit, or a series of them, changes. */
export interface Change {
  from: string;
  to: string;
}

/** Answers about commits alone, which stay true wherever a branch moves. */
export class Comparisons {
  private readonly remembered = remembering();
  private readonly git: Git = (args, input) => this.mirror.git(args, input);

  constructor(readonly mirror: Mirror) {}

  forkOf(one: string, other: string): Promise<string | undefined> {
    return this.remembered(`fork ${one} ${other}`, () => this.mirror.mergeBase(one, other));
  }

  /** One commit with all of these, if there are any and they do not conflict. */
  merged(commits: string[]): Promise<string | undefined> {
    return this.remembered(`merged ${commits.join(' ')}`, () => mergeAll(this.git, commits));
  }

  holds({ id }: State, change: Change): Promise<boolean> {
    return this.remembered(`holds ${id} ${change.from} ${change.to}`, () => holds(this.git, id, change));
  }
}

/** A branch at one tip, as the line of its first parents: the states that it has been in. */
export class Branch {
  private readonly places = new Map<string, number>();
  /** The places in `line` at which each path changes, ascending. */
  private readonly changes = new Map<string, number[]>();
  private trees?: Promise<Set<string>>;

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
    this.trees ??= this.compare.mirror
      .git(['log', `--max-count=${RECENT_COMMITS}`, '--format=%T', this.tip.id])
      .then((listed) => new Set(listed.split('\n')));
    return (await this.trees).has(tree);
  }

  /** The first place in `line` that `commit` does not lead to. All places, if the mirror lacks the commit. */
  async placeAfter(commit: string): Promise<number> {
    const place = this.places.get(commit);
    if (place !== undefined) return place + 1;
    const count = ['rev-list', '--first-parent', '--count', '--ignore-missing', this.tip.id, `^${commit}`];
    return Math.max(0, this.line.length - Number(await this.compare.mirror.git(count)));
  }

  /** The commits from the place `first` on that change one of the paths, once all of them have been changed. */
  statesChanging(paths: string[], first: number): State[] {
    const each = paths.map((path) => this.changesOf(path).filter((place) => place >= first));
    const earliest = Math.max(...each.map((places) => places[0] ?? Infinity));
    const places = [...new Set(each.flat())].filter((place) => place >= earliest);
    return places.sort((a, b) => a - b).map((place) => this.line[place] as State);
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

  /** A file in a submodule changes with the submodule's own path. */
  private changesOf(path: string): number[] {
    return this.changes.get(path) ?? (path.includes('/') ? this.changesOf(posix.dirname(path)) : []);
  }
}
