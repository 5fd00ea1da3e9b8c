// What git shows of all of a repository's work trees and branches, and what has happened in each since the last survey.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '@countersign/agents/turns/attribute';
import type { Site } from '@countersign/agents/turns/claims';
import { editsIn, type Interval } from '@countersign/agents/turns/edits';
import type { Files } from '@countersign/agents/turns/trees';
import { GitError } from '@countersign/repo/git/git';
import { withBorrowed } from './borrowed';
import { GitTrees } from './git-trees';
import { pathsMerged, Reflog } from './reflog';
import type { Snapshots } from './snapshots';

/** Other branches are searched this far for what a squash merge brought. */
const BORROWED_COMMITS = 200;
/** The snapshot store keeps whatever a ledger names in full, and a branch's history is not ours to keep. */
const TIP_LENGTH = 20;

/** What one survey leaves for the next. */
export interface Seen {
  time: number;
  workTrees: Record<string, { files: Files; branch?: string; mark: string }>;
  tips: Record<string, string>;
  /** The latest commits that were made during turns. */
  made?: string[];
}

interface WorkTree {
  root: string;
  files: Files;
  branch?: string;
  reflog: Reflog;
}

export interface Scope {
  /** The caller's work tree. */
  root: string;
  /** Those in which sessions work. In any other, git's own word that nothing has changed is taken. */
  watched: string[];
  isSkipped(root: string): boolean;
}

export class Survey {
  private readonly made: string[] = [];

  private constructor(
    private readonly snapshots: Snapshots,
    private readonly last: Seen | undefined,
    readonly time: number,
    private readonly workTrees: WorkTree[],
    private readonly branches: Map<string, Required<Files>>,
  ) {}

  static async take(snapshots: Snapshots, last: Seen | undefined, scope: Scope): Promise<Survey> {
    const time = Date.now();
    const [listing = '', tips = ''] = await Promise.all([
      snapshots.ask(['worktree', 'list', '--porcelain', '-z'], scope.root),
      snapshots.ask(['for-each-ref', '--format=%(refname) %(objectname) %(tree)', 'refs/heads']),
    ]);
    const listed = new Map<string, string | undefined>([[scope.root, undefined]]);
    for (const entry of listing.split('\0\0')) {
      const [root, branch] = ['worktree', 'branch'].map((name) => RegExp(`(?:^|\0)${name} ([^\0]+)`).exec(entry)?.[1]);
      // The list names a git folder for a bare repository or a submodule, and also work trees that were deleted.
      if (root && existsSync(join(root, '.git')) && !scope.isSkipped(root)) listed.set(root, branch);
    }
    const workTrees = [...listed].map(async ([root, branch]): Promise<WorkTree[]> => {
      const before = last?.workTrees[root]?.files;
      const isWatched = root === scope.root || scope.watched.includes(root);
      try {
        const isSame = before && !isWatched && (await isStillClean(snapshots, root, before));
        const files = isSame ? before : await snapshots.take(root);
        return [{ root, branch, files, reflog: await Reflog.read(snapshots, 'HEAD', root) }];
      } catch (error) {
        // One that could never be read, and that no session works in, hides no change of an agent's.
        const isNew = last && (await madeAt(snapshots, root).catch(() => 0)) >= last.time;
        if (isWatched || before || isNew) throw error;
        return [];
      }
    });
    const branches = (tips ? tips.split('\n') : []).map((line) => {
      const [name = '', commit = '', tree = ''] = line.split(' ');
      return [name, { tree, head: { commit, tree } }] as const;
    });
    return new Survey(snapshots, last, time, (await Promise.all(workTrees)).flat(), new Map(branches));
  }

  get seen(): Seen {
    const workTrees = this.workTrees.map(({ root, files, branch, reflog }) => [
      root,
      { files, branch, mark: reflog.mark() },
    ]);
    const tips = [...this.branches].map(([name, { head }]) => [name, head.commit.slice(0, TIP_LENGTH)]);
    const made = [...new Set([...(this.last?.made ?? []), ...this.made])].slice(-BORROWED_COMMITS);
    return { time: this.time, workTrees: Object.fromEntries(workTrees), tips: Object.fromEntries(tips), made };
  }

  get sites(): Site[] {
    return [
      ...this.workTrees.map(({ root, branch, files }) => ({ root, branch, files })),
      ...[...this.branches].map(([branch, files]) => ({ branch, files })),
    ];
  }

  get movedBranches(): string[] {
    const { tips } = this.seen;
    return Object.keys(this.last ? tips : {}).filter((name) => tips[name] !== this.last?.tips[name]);
  }

  /** Each work tree in which something happened, and each branch that got commits in one that is gone. */
  async places(): Promise<Place[]> {
    const live = await Promise.all(this.workTrees.map((workTree) => this.inWorkTree(workTree)));
    const known = new Set(live.flatMap(({ interval }) => interval.moves.map(({ to }) => to)));
    const gone = await Promise.all(this.movedBranches.map((name) => this.onBranch(name, known)));
    const all = [...live, ...gone.flat()];
    for (const { isMaking, to } of all.flatMap(({ interval }) => interval.moves))
      if (isMaking && to) this.made.push(to.slice(0, TIP_LENGTH));
    const places = await Promise.all(all.map((found) => this.placeOf(found)));
    return places.filter(
      ({ isNew, hasSwitched, edits, brought }) => isNew || hasSwitched || edits.length + brought.length > 0,
    );
  }

  /** In a work tree that was never seen, whatever is not committed counts as an edit. */
  private async inWorkTree({ root, files: after, branch, reflog }: WorkTree): Promise<Found> {
    const since = this.last?.time ?? Infinity;
    const last = this.last?.workTrees[root];
    const marked = reflog.countAfter(last?.mark);
    const isNew = marked === undefined && (await madeAt(this.snapshots, root)) >= since;
    const count = marked ?? reflog.countSince(isNew ? 0 : since);
    const before = last && !isNew ? last.files : committed(reflog.commitBefore(count) ?? after.head?.commit);
    const isStill = count === 0 && before.tree === after.tree;
    const merging = isStill ? [] : await pathsMerged(this.snapshots, 'HEAD', 'MERGE_HEAD', root);
    const interval = { before, after, moves: await reflog.moves(count), merging };
    const isMoved = ({ kind, to }: Interval['moves'][number], index: number): boolean =>
      kind !== 'commit' && to !== (interval.moves[index - 1]?.to ?? before.head?.commit);
    return { root, isNew, hasSwitched: (last && last.branch !== branch) || interval.moves.some(isMoved), interval };
  }

  /** A work tree's reflog goes with it, but that of its branch stays. */
  private async onBranch(name: string, known: Set<string | undefined>): Promise<Found[]> {
    const reflog = await Reflog.read(this.snapshots, name);
    const count = Math.min(
      reflog.countAfter(this.last?.tips[name]) ?? Infinity,
      reflog.countSince(this.last?.time ?? 0),
    );
    const moves = (await reflog.moves(count)).map((move) =>
      known.has(move.to) ? { ...move, kind: 'other' as const } : move,
    );
    if (moves.length === 0) return this.unlogged(name, known);
    if (!moves.some(({ kind }) => kind === 'commit')) return [];
    const [root = name, last] =
      Object.entries(this.last?.workTrees ?? {}).find(
        ([was, { branch }]) => branch === name && !this.workTrees.some((each) => each.root === was),
      ) ?? [];
    const before = last?.files ?? committed(reflog.commitBefore(count));
    return [
      { root, isNew: !last, hasSwitched: false, interval: { before, moves, after: this.branches.get(name) as Files } },
    ];
  }

  /** Where no reflog says how a branch moved, how it differs can only be reported. */
  private unlogged(name: string, known: Set<string | undefined>): Found[] {
    const after = this.branches.get(name) as Required<Files>;
    const heads = this.workTrees.map(({ files }) => files.head?.commit);
    if (known.has(after.head.commit) || heads.includes(after.head.commit)) return [];
    const before = committed(this.last?.tips[name] ?? heads[0]);
    return [{ root: name, isNew: false, hasSwitched: false, interval: { before, moves: [], after } }];
  }

  private async placeOf({ interval, ...place }: Found): Promise<Place> {
    try {
      const { edits, brought } = await editsIn(new GitTrees(this.snapshots), interval);
      const others = edits.length > 0 ? await this.othersCommits(place.root, interval) : [];
      return { ...place, edits: await withBorrowed(this.snapshots, edits, others), brought };
    } catch (error) {
      // A commit that was rewritten and pruned cannot be compared. The next survey starts afresh.
      if (!(error instanceof GitError)) throw error;
      return { ...place, edits: [], brought: [{ path: '.', from: '', to: '' }] };
    }
  }

  /** The latest commits that were made in no turn, and are on other branches, also deleted ones, or were just fetched. */
  private async othersCommits(root: string, { before, after }: Interval): Promise<string[]> {
    const deleted = Object.entries(this.last?.tips ?? {}).flatMap(([name, tip]) =>
      this.branches.has(name) ? [] : tip,
    );
    const own = [before.head?.commit ?? [], after.head?.commit ?? []].flat();
    const revisions = ['--ignore-missing', '--branches', '--remotes', 'FETCH_HEAD', ...deleted, '--not', ...own, '--'];
    const at = this.workTrees.find((each) => each.root === root)?.root;
    const listing = await this.snapshots.ask(['rev-list', `--max-count=${BORROWED_COMMITS}`, ...revisions], at);
    const made = new Set(this.seen.made);
    return listing?.match(/\w+/g)?.filter((commit) => !made.has(commit.slice(0, TIP_LENGTH))) ?? [];
  }
}

type Found = Pick<Place, 'root' | 'isNew' | 'hasSwitched'> & { interval: Interval };

const committed = (commit: string | undefined): Interval['before'] =>
  commit ? { tree: commit, head: { commit, tree: commit } } : {};

/** When a linked work tree was made. Its reflog cannot say, since that can be emptied, and has the committer's dates. */
async function madeAt(snapshots: Snapshots, root: string): Promise<number> {
  const folder = await snapshots.ask(['rev-parse', '--absolute-git-dir'], root);
  return (folder && statSync(join(folder, 'commondir'), { throwIfNoEntry: false })?.mtimeMs) || 0;
}

/** It takes one git process where a snapshot takes several, and people keep many work trees. */
async function isStillClean(snapshots: Snapshots, root: string, { tree, head }: Files): Promise<boolean> {
  if (tree !== head?.tree) return false;
  const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--untracked-files=normal'];
  const status = await snapshots.ask(['--no-optional-locks', 'status', ...flags], root);
  return status?.includes(`# branch.oid ${head.commit}`) === true && !/^[^#]/m.test(status);
}
