import type { Move } from '@countersign/agents/turns/edits';
import { keyOf } from './project';
import type { Snapshots } from './snapshots';

const ENTRIES = 300;
/** Entries of one second can be alike, so a place in the log is known by several in a row. */
const MARK_ENTRIES = 3;

/** The entries for a new commit, as against those that go to one which was there. */
const MAKES = /^(?:commit|cherry-pick|am)\b|^[^:]*(?:\((?:pick|reword|edit|squash|fixup|continue)\):|: Merge made)/;

interface Entry {
  line: string;
  commit: string;
  /** The second parent, of a merge. */
  other?: string;
  seconds: number;
  message: string;
}

/** The latest moves of a branch, or of a work tree's HEAD. */
export class Reflog {
  /** `entries` are newest first. */
  private constructor(
    private readonly snapshots: Snapshots,
    private readonly entries: Entry[],
  ) {}

  static async read(snapshots: Snapshots, ref: string, root?: string): Promise<Reflog> {
    const format = ['--no-show-signature', '--date=unix', '--format=%H %P%x00%gd%x00%gs'];
    const log = await snapshots.ask(['log', '--walk-reflogs', `--max-count=${ENTRIES}`, ...format, ref, '--'], root);
    const entries = (log ? log.split('\n') : []).map((line) => {
      const [ids = '', selector = '', message = ''] = line.split('\0');
      const [commit = '', , other] = ids.split(' ');
      return { line, commit, other, seconds: Number(/(\d+)}$/.exec(selector)?.[1]), message };
    });
    return new Reflog(snapshots, entries);
  }

  /** What finds the place `back` entries ago in a later reading. */
  mark(back = 0): string {
    const lines = this.entries.slice(back, back + MARK_ENTRIES).map(({ line }) => line);
    return keyOf(lines.join('\n'));
  }

  /** How many entries came after a mark, or after the ref was at a commit whose id starts so. */
  countAfter(mark: string | undefined): number | undefined {
    if (mark === undefined) return undefined;
    for (let back = 0; back <= this.entries.length; back++)
      if (this.entries[back]?.commit.startsWith(mark) || this.mark(back) === mark) return back;
    return undefined;
  }

  countSince(time: number): number {
    const older = this.entries.findIndex(({ seconds }) => seconds < Math.floor(time / 1000));
    return older < 0 ? this.entries.length : older;
  }

  /** Where the ref was before its latest `count` entries, or where it began. */
  commitBefore(count: number): string | undefined {
    return (this.entries[count] ?? this.entries.at(-1))?.commit;
  }

  /** The latest `count` entries, oldest first. */
  async moves(count: number): Promise<Move[]> {
    const moves = this.entries.slice(0, count).map(async ({ commit: to, other, message }): Promise<Move> => {
      const isCommit = /^(?:commit(?: \((?:initial|amend|merge)\))?|revert):/.test(message);
      if (!isCommit)
        return { kind: message.startsWith('reset:') ? 'reset' : 'other', to, isMaking: MAKES.test(message) };
      const isMerge = other && message.startsWith('commit (merge)');
      return {
        kind: 'commit',
        to,
        isMaking: true,
        merged: isMerge ? await pathsMerged(this.snapshots, `${to}^`, other) : [],
      };
    });
    return (await Promise.all(moves)).reverse();
  }
}

/** The paths that `other` has changed since it parted from `own`. There are none if either does not exist. */
export async function pathsMerged(snapshots: Snapshots, own: string, other: string, root?: string): Promise<string[]> {
  const flags = ['-r', '-z', '--name-only', '--no-renames', '--merge-base'];
  return (await snapshots.ask(['diff-tree', ...flags, own, other, '--'], root))?.split('\0').filter(Boolean) ?? [];
}
