import type { ChangedFile } from '@countersign/repo/changed-file';
import { UnreadableChange } from '@countersign/repo/git/blobs';
import { readChanges } from '@countersign/repo/git/changes';
import { readEntries, type Tree } from '@countersign/repo/git/trees';
import type { CleanContext } from '../clean-context';
import { ClaimFailed } from '@countersign/proof/inconclusive';
import { decodeText } from '@countersign/repo/text';
import type { Source } from '../workspace/mirrors';
import { findUses, type Use } from './ownership/find-uses';

/** What a claim did to its repository. */
export interface ClaimedChange {
  source: Source;
  base: Tree;
  head: Tree;
  changes: ChangedFile[];
  /** The paths that either has. */
  files: string[];
  /** Every path that differs, with both names of a renamed file. */
  touched: Set<string>;
  /** Product code among the tests, and helpers among the product. Known only where the claim changed one. */
  uses: ReadonlyMap<string, Use>;
  /** A file as the base has it, or else as the claim has it. Empty when neither does. */
  read(path: string): Promise<string>;
}

function blameClaim(error: unknown): never {
  throw error instanceof UnreadableChange ? new ClaimFailed(error.message, { cause: error }) : error;
}

/** A recheck compares nothing, so its commit stands as its own base. */
export async function readClaimedChange(
  context: CleanContext,
  opened: Source,
  recheck: boolean,
): Promise<ClaimedChange> {
  const source = recheck ? { ...opened, base: opened.head } : opened;
  const [base, head] = await Promise.all([
    context.checkouts.tree(source, source.base),
    context.checkouts.tree(source, source.head),
  ]);
  const changes = recheck ? [] : await readChanges(source.mirror, source.base, source.head).catch(blameClaim);
  const touched = new Set(changes.flatMap(({ path, old_path }) => (old_path ? [old_path, path] : [path])));
  const files = [...new Set([...base.keys(), ...head.keys()])];
  async function read(path: string): Promise<string> {
    const entry = base.get(path) ?? head.get(path);
    return entry ? decodeText((await readEntries(source.mirror, [entry]))[0] ?? new Uint8Array()) : '';
  }
  const uses = await findUses(source.mirror, base, changes);
  return { source: opened, base, head, changes, files, touched, uses, read };
}
