import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { scanChanges } from '@countersign/gates/scan-changes';
import { UnreadableChange } from '@countersign/repo/git/blobs';
import { readChanges } from '@countersign/repo/git/changes';
import { fetchMissing } from '@countersign/repo/git/missing-objects';
import { usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from './errors';
import { commitId, forkPoint, gitFolderOf, parentOf } from './revisions';

export interface CommitRange {
  repo: string;
  /** Defaults to the head's first parent. */
  base?: string;
  head: string;
}

/** Runs the gates on what `head` adds since it left `base`. */
export async function scanRepository({ repo, base, head }: CommitRange, settings: GateSettings): Promise<Finding[]> {
  // From a folder inside the work tree, git would compare only that folder.
  const gitDir = await gitFolderOf(repo);
  const headId = await commitId(repo, '--head', head);
  const baseId = base === undefined ? await parentOrEmptyTree(repo, headId) : await forkPoint(repo, base, headId);
  for (const commit of [baseId, headId]) await fetchMissing(gitDir, commit);
  const changes = await readChanges(gitDir, baseId, headId).catch((error: unknown) => {
    throw error instanceof UnreadableChange ? new UsageError(error.message, { cause: error }) : error;
  });
  return scanChanges(changes, settings);
}

const parentOrEmptyTree = async (repo: string, headId: string): Promise<string> =>
  (await parentOf(repo, headId)) ?? usersGit(['hash-object', '-t', 'tree', '--stdin'], repo);
