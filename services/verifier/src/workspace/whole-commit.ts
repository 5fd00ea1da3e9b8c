import { hash } from 'node:crypto';
import { join } from 'node:path/posix';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { UnreadableChange } from '@countersign/repo/git/blobs';
import { exportCommit, type ExportedCommit } from '@countersign/repo/git/export-commit';
import { GitError } from '@countersign/repo/git/git';
import { folderInside } from '@countersign/repo/git/local-repository';
import type { Tree } from '@countersign/repo/git/trees';
import type { Mount } from '@countersign/sandbox/sandbox';
import type { ShownHistory } from './history-packs';

/** One repository of a checkout: the registered one, whose path is empty, or a submodule. */
export interface Part extends Omit<ExportedCommit, 'alternates'>, ShownHistory {
  path: string;
  /** The id of its commit's tree. */
  tree: string;
  /** Its own files, by their paths in the checkout. */
  files: Tree;
}

/** A commit with its submodules, LFS files and history. */
export interface WholeCommit {
  files: Tree;
  /** Each comes before its submodules. */
  parts: Part[];
  mounts: Mount[];
  /** It differs for two checkouts that git could tell apart. */
  digest: string;
}

export const wholeOf = (parts: Part[]): WholeCommit => ({
  files: parts.length === 1 && parts[0] ? parts[0].files : new Map(parts.flatMap(({ files }) => [...files])),
  parts,
  mounts: [...new Map(parts.flatMap(({ mounts }) => mounts).map((mount) => [mount.target, mount])).values()],
  digest: hash(
    'sha256',
    JSON.stringify(
      parts.map(({ path, commit, history, shallow, large }) => [path, commit, history.tags, shallow, large]),
    ),
  ),
});

export const gitFoldersOf = ({ parts }: WholeCommit): string[] => parts.map(({ path }) => join(path, '.git'));

/** What is wrong with a commit itself. Only the claim answers for that. */
export class UnfitCommit extends Error {}

export const TOO_LARGE = "is larger than the pool's disk limit";

/** Turns what says that `commit` cannot be checked out into the claim's failure or the base's, and passes on the rest. */
export function blame(error: unknown, commit: string, base: string): unknown {
  if (!(error instanceof Error)) return error;
  const isUnsafe = error instanceof GitError && /invalid path|name too long/i.test(error.stderr);
  const isEndless =
    error instanceof UnreadableChange || (error instanceof GitError && error.cause instanceof RangeError);
  if (!isUnsafe && !isEndless && !(error instanceof UnfitCommit)) return error;
  const ofGit = isEndless ? 'has too many files to check out' : `cannot be checked out (${error.message})`;
  const fault = `${commit} ${error instanceof UnfitCommit ? error.message : ofGit}.`;
  return commit === base ? new Inconclusive(`The base ${fault}`) : new ClaimFailed(fault);
}

/** Writes each part into the empty `directory`. LFS files are still pointers after it. */
export async function exportParts({ parts }: WholeCommit, directory: string): Promise<void> {
  // A failure to pack comes to light below, when nothing writes in `directory` any more.
  const packed = Promise.all(parts.map((part) => part.packHistory()));
  packed.catch(() => {});
  for (const part of parts) {
    // A tree can have a link and a folder of one name.
    const folder = part.path ? await folderInside(directory, part.path) : directory;
    if (!folder) throw new UnfitCommit(`has a link in the place of its submodule ${part.path}`);
    await exportCommit({ ...part, alternates: part.mounts.map(({ target }) => target) }, folder);
  }
  await packed;
}
