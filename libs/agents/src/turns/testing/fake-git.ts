// A repository in memory. A file is three lines, each the number of the edit that wrote it, so a diff says who did what.
import type { Look, Place } from '../attribute';
import { shelvedAmong, type Site } from '../claims';
import { editsIn, type Move } from '../edits';
import type { Files, Trees } from '../trees';

type Tree = Record<string, string>;

interface WorkTree {
  branch: string;
  tree: Tree;
  /** As of the last look. */
  before: Files;
  moves: Move[];
  isNew: boolean;
  isGone?: boolean;
}

export const PATHS = ['a', 'b', 'c', 'd', 'e', 'f'];

function mergeLines(base: string, one: string, other: string): string | undefined {
  const [old, ours, theirs] = [base, one, other].map((file) => file.split(',')) as [string[], string[], string[]];
  const lines = old.map((line, at) =>
    ours[at] === line ? theirs[at] : [line, ours[at]].includes(theirs[at]) && ours[at],
  );
  return lines.every(Boolean) ? lines.join(',') : undefined;
}

function mergeTrees(base: Tree, one: Tree, other: Tree): Tree | undefined {
  const files = PATHS.map((path) => [path, mergeLines(base[path]!, one[path]!, other[path]!)]);
  return files.every(([, file]) => file) ? Object.fromEntries(files) : undefined;
}

export const editsHeld = (tree: Tree): number[] => Object.values(tree).flatMap((file) => file.split(',').map(Number));

export class FakeGit implements Trees {
  readonly branches = new Map<string, string>();
  readonly workTrees = new Map<string, WorkTree>();
  readonly overwritten = new Set<number>();
  private readonly commits = new Map<string, { tree: Tree; history: string[] }>();
  private moved = new Set<string>();

  constructor(roots: string[]) {
    const first = this.store(Object.fromEntries(PATHS.map((path) => [path, '0,0,0'])), []);
    for (const root of roots) this.addWorkTree(root, first, false);
    for (const spare of ['x', 'y']) this.branches.set(spare, first);
  }

  read(id: string | undefined): Tree {
    return id === undefined ? {} : (this.commits.get(id)?.tree ?? JSON.parse(id));
  }

  async diff(from: string | undefined, to: string | undefined) {
    const [before, after] = [this.read(from), this.read(to)];
    const changes = PATHS.map((path) => ({ path, from: before[path] ?? '', to: after[path] ?? '' }));
    return changes.filter((change) => change.from !== change.to);
  }

  mergeLines = async (base: string, one: string, other: string) => mergeLines(base, one, other);

  put = async (tree: string, versions: Map<string, string>) =>
    JSON.stringify({ ...this.read(tree), ...Object.fromEntries(versions) });

  head = (root: string) => this.branches.get(this.workTrees.get(root)!.branch)!;

  addWorkTree(root: string, commit: string, isNew = true) {
    this.branches.set(root, commit);
    this.workTrees.set(root, { branch: root, tree: this.read(commit), before: this.filesAt(commit), moves: [], isNew });
  }

  /** As git does, this and the rest refuse where they would lose what is not committed. */
  removeWorkTree(root: string) {
    const at = this.workTrees.get(root)!;
    at.isGone = JSON.stringify(at.tree) === JSON.stringify(this.read(this.head(root)));
    return at.isGone;
  }

  write(root: string, path: string, line: number, edit: number) {
    const at = this.workTrees.get(root)!;
    this.overwritten.add(Number(at.tree[path]!.split(',')[line]));
    at.tree = { ...at.tree, [path]: at.tree[path]!.split(',').with(line, String(edit)).join(',') };
  }

  commit(root: string) {
    this.advance(root, 'commit', this.store(this.workTrees.get(root)!.tree, [this.head(root)]));
  }

  /** Someone else's commit arrives on a branch that nobody has checked out. */
  fetch(branch: string, path: string, line: number, edit: number) {
    if (this.isOut(branch)) return;
    const tree = this.read(this.branches.get(branch));
    const file = tree[path]!.split(',').with(line, String(edit)).join(',');
    this.branches.set(branch, this.store({ ...tree, [path]: file }, [this.branches.get(branch)!]));
    this.moved.add(branch);
  }

  checkout(root: string, branch: string) {
    const to = this.branches.get(branch)!;
    if (this.isOut(branch) || !this.carry(root, this.read(to))) return;
    this.workTrees.get(root)!.branch = branch;
    this.workTrees.get(root)!.moves.push({ kind: 'other', to });
  }

  merge(root: string, branch: string) {
    const [own, other] = [this.head(root), this.branches.get(branch)!];
    const fork = this.commits.get(own)!.history.findLast((id) => this.commits.get(other)!.history.includes(id));
    const merged = mergeTrees(this.read(fork), this.read(own), this.read(other));
    if (merged && this.carry(root, merged)) this.advance(root, 'other', this.store(merged, [own, other]));
  }

  get sites(): Site[] {
    const live = [...this.workTrees].filter(([, { isGone }]) => !isGone);
    return [
      ...live.map(([root, { branch }]) => ({ root, branch, files: this.filesIn(root) })),
      ...[...this.branches].map(([branch, commit]) => ({ branch, files: this.filesAt(commit) })),
    ];
  }

  async look(): Promise<Pick<Look, 'places' | 'branches' | 'shelved'>> {
    const places: Place[] = [];
    for (const [root, at] of this.workTrees) {
      const { before, moves, isNew } = at;
      const after = this.filesIn(root);
      const hasSwitched = moves.some(({ kind }) => kind !== 'commit');
      places.push({ root, isNew, hasSwitched, ...(await editsIn(this, { before, moves, after })) });
      Object.assign(at, { before: after, moves: [], isNew: false });
      if (at.isGone) this.workTrees.delete(root);
    }
    const branches = [...this.moved];
    this.moved = new Set();
    return { places, branches, shelved: shelvedAmong(this.sites).map(({ branch }) => branch) };
  }

  private isOut = (branch: string) => [...this.workTrees.values()].some((at) => at.branch === branch);

  private carry(root: string, to: Tree) {
    const at = this.workTrees.get(root)!;
    const from = this.read(this.head(root));
    const carried = PATHS.every((path) => at.tree[path] === from[path] || to[path] === from[path]);
    if (carried) at.tree = mergeTrees(from, at.tree, to)!;
    return carried;
  }

  private advance(root: string, kind: Move['kind'], to: string) {
    const { branch, moves } = this.workTrees.get(root)!;
    this.branches.set(branch, to);
    this.moved.add(branch);
    moves.push({ kind, to });
  }

  private store(tree: Tree, parents: string[]) {
    const id = `commit ${String(this.commits.size).padStart(3)}`;
    const history = [...new Set([...parents.flatMap((parent) => this.commits.get(parent)!.history), id])].sort();
    this.commits.set(id, { tree, history });
    return id;
  }

  private filesAt(commit: string): Files {
    const tree = JSON.stringify(this.read(commit));
    return { tree, head: { commit, tree } };
  }

  private filesIn(root: string): Files {
    return { ...this.filesAt(this.head(root)), tree: JSON.stringify(this.workTrees.get(root)!.tree) };
  }
}
