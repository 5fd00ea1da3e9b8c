// Tells what was edited in a work tree from what git brought there by a checkout, a merge or the like.
import { type Change, type Files, replay, type Trees, type Version } from './trees';

/** An entry of the reflog. A `commit` records edits. After a `reset` the files may or may not have followed. */
export interface Move {
  kind: 'commit' | 'reset' | 'other';
  to: string | undefined;
  /** It made that commit, which is thus nobody else's. */
  isMaking?: boolean;
  /** For the commit of a merge, the paths that the other side had changed. */
  merged?: string[];
}

export interface Interval {
  /** A repository starts with no files. */
  before: Partial<Files>;
  /** Oldest first. */
  moves: Move[];
  after: Files;
  /** The paths that the other side had changed, while a merge is under way. */
  merging?: string[];
}

export interface Edits {
  /** In order, also those that were committed on a branch that has since been left. */
  edits: Change[];
  /** How the files differ in ways that the edits do not explain. */
  brought: Change[];
}

export async function editsIn(trees: Trees, interval: Interval): Promise<Edits> {
  const { before, after, moves, merging = [] } = interval;
  const net = before.tree === after.tree ? [] : await trees.diff(before.tree, after.tree);
  const isStill = moves.length === 0 && before.head?.commit === after.head?.commit && merging.length === 0;
  if (isStill) return { edits: net, brought: [] };

  const edits = await follow(trees, interval);
  const [first, last] = [edits.toReversed(), edits].map((list) => new Map(list.map((edit) => [edit.path, edit])));
  const brought = net.filter(({ path, from, to }) => first?.get(path)?.from !== from || last?.get(path)?.to !== to);
  return { edits, brought };
}

/** Carries what was not committed through each move, as git does, and takes any other difference for an edit. */
async function follow(trees: Trees, { before, after, moves, merging = [] }: Interval): Promise<Change[]> {
  const edits: Change[] = [];
  let head = before.head?.commit;
  const uncommitted = new Map((await trees.diff(head, before.tree)).map((change) => [change.path, change]));
  const beforeReset = new Map<string, Version>();

  async function edit({ path, from: committed, to }: Change): Promise<void> {
    let from = uncommitted.get(path)?.to ?? committed;
    const kept = beforeReset.get(path);
    if (kept !== undefined && (await replay(trees, from, kept, to)) === to) from = kept;
    if (from !== to) edits.push({ path, from, to });
    uncommitted.delete(path);
    beforeReset.delete(path);
  }

  async function carry({ path, from, to }: Change, kind: Move['kind']): Promise<void> {
    const own = uncommitted.get(path);
    if (kind === 'reset') beforeReset.set(path, own?.to ?? from);
    const carried = own && (await replay(trees, from, to, own.to));
    if (carried === undefined) uncommitted.delete(path);
    else uncommitted.set(path, { path, from: to, to: carried });
  }

  const all: Move[] = [...moves, { kind: 'other', to: after.head?.commit }];
  for (const [index, { kind, to, merged }] of all.entries()) {
    if (to === head || (kind === 'other' && all[index + 1]?.kind === 'other')) continue;
    for (const change of await trees.diff(head, to))
      await (kind === 'commit' && !merged?.includes(change.path) ? edit(change) : carry(change, kind));
    head = to;
  }
  for (const change of await trees.diff(head, after.tree))
    if (merging.includes(change.path)) uncommitted.delete(change.path);
    else await edit(change);
  // What is left is as it was committed again. After a stash or a reset, that is git's doing.
  if (moves.every(({ kind }) => kind === 'commit'))
    for (const { path, from } of [...uncommitted.values()]) await edit({ path, from, to: from });
  return edits;
}
