// A squash merge, or a cherry-pick that is not committed, leaves no trace in git but the changes themselves.
import type { Place } from '@countersign/agents/turns/attribute';
import { type Change, replay, type Version } from '@countersign/agents/turns/trees';
import { readBlobs, UnreadableChange } from '@countersign/repo/git/blobs';
import { changesIn, GitTrees } from './git-trees';
import type { Snapshots } from './snapshots';

const DIFF = 'diff-tree --stdin --no-commit-id --diff-merges=first-parent --raw -r -z --no-renames'.split(' ');

/** How often a version has each line. */
type Lines = (version: Version) => Map<string, number>;

/** Marks the edits that repeat what these commits, newest first, had changed. */
export async function withBorrowed(snapshots: Snapshots, edits: Change[], commits: string[]): Promise<Place['edits']> {
  if (commits.length === 0) return edits;
  const theirs = new Map(edits.map(({ path }): [string, Change[]] => [path, []]));
  for (const change of changesIn(await snapshots.run(DIFF, { input: `${commits.join('\n')}\n` })))
    theirs.get(change.path)?.push(change);
  const marked: Place['edits'] = [];
  for (const edit of edits)
    marked.push({ ...edit, borrowed: await borrowedIn(snapshots, edit, theirs.get(edit.path) ?? []) });
  return marked;
}

async function borrowedIn(snapshots: Snapshots, edit: Change, theirs: Change[]): Promise<Version | undefined> {
  if (theirs.length === 0) return undefined;
  if (theirs.some(({ from, to }) => to === edit.to && (to || from === edit.from))) return edit.to;
  const trees = new GitTrees(snapshots);
  const lines = await linesOf(snapshots, [edit, ...theirs]);
  let version = edit.from;
  for (const { from, to } of withSquashes(theirs).filter((change) => mayHold(edit, change, lines))) {
    const next = await replay(trees, from, to, version);
    if (next && (!from || (await replay(trees, from, to, edit.to)) === edit.to)) version = next;
    if (version === edit.to) break;
  }
  return version === edit.from ? undefined : version;
}

/** Each change, after the one that it makes together with those before it on its branch. */
function withSquashes(changes: Change[]): Change[] {
  return changes.flatMap((change, index) => {
    const from = changes.slice(index + 1).reduce((at, older) => (older.to === at ? older.from : at), change.from);
    return from === change.from ? change : [{ ...change, from }, change];
  });
}

/** A merge of lines takes a dozen git processes, and a busy file has many changes that plainly are not in the edit. */
function mayHold(edit: Change, change: Change, lines: Lines): boolean {
  const gain = ({ from, to }: Change, line: string): number =>
    Math.sign((lines(to).get(line) ?? 0) - (lines(from).get(line) ?? 0));
  const moved = [...lines(change.from).keys(), ...lines(change.to).keys()].filter((line) => gain(change, line));
  return (
    moved.some((line) => gain(edit, line) === gain(change, line)) &&
    moved.every((line) => gain(change, line) < 0 || lines(edit.to).has(line))
  );
}

/** What is no text, or cannot be read as in a partial clone, has none. */
async function linesOf(snapshots: Snapshots, changes: Change[]): Promise<Lines> {
  const idOf = (version: Version): string => version.slice('100644 '.length);
  const files = changes.flatMap(({ from, to }) => [from, to]).filter((version) => version.startsWith('100'));
  const blobs = await readBlobs(snapshots.folder, files.map(idOf)).catch((error: unknown) => {
    if (!(error instanceof UnreadableChange)) throw error;
  });
  const counts = new Map<string, Map<string, number>>();
  for (const [id, bytes] of blobs ?? []) {
    const count = new Map<string, number>();
    for (const line of bytes.includes(0) ? [] : bytes.toString('latin1').split('\n'))
      count.set(line, (count.get(line) ?? 0) + 1);
    counts.set(id, count);
  }
  const none = new Map<string, number>();
  return (version) => counts.get(idOf(version)) ?? none;
}
