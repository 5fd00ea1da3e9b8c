import { statSync } from 'node:fs';
import type { Finding, GateSettings } from '@countersign/contracts/finding';
import { scanChanges } from '@countersign/gates/scan-changes';
import { UnreadableChange } from '@countersign/repo/git/blobs';
import { readChanges } from '@countersign/repo/git/changes';
import { GitError } from '@countersign/repo/git/git';
import { usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from './errors';

export interface CommitRange {
  repo: string;
  /** Defaults to the head's first parent. */
  base?: string;
  head: string;
}

/** Runs the gates on what `head` adds since it left `base`. */
export async function scanRepository({ repo, base, head }: CommitRange, settings: GateSettings): Promise<Finding[]> {
  if (!statSync(repo, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${repo} is not a folder. Give --repo the path of a git repository.`);
  }
  // From a folder inside the work tree, git would compare only that folder.
  const [gitDir = repo, headId] = await Promise.all([
    ask(repo, ['rev-parse', '--absolute-git-dir']),
    commitId(repo, '--head', head),
  ]);
  const baseId = base === undefined ? await parentOf(repo, headId) : await forkPoint(repo, base, headId);
  const changes = await readChanges(gitDir, baseId, headId).catch((error: unknown) => {
    throw error instanceof UnreadableChange ? new UsageError(error.message, { cause: error }) : error;
  });
  return scanChanges(changes, settings);
}

/** Git's answer, or undefined when it exits with 1, which is how it says "there is none". */
const ask = (repo: string, args: string[]): Promise<string | undefined> =>
  usersGit(args, repo).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    if (error.exitCode === 1) return undefined;
    throw new UsageError(`git cannot read ${repo}: ${error.message.replace(/^fatal: /, '')}`, { cause: error });
  });

async function commitId(repo: string, option: string, revision: string): Promise<string> {
  const id = await ask(repo, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]);
  if (id) return id;
  throw new UsageError(
    `${option} ${revision} names no commit in ${repo}. Check the spelling, or commit or fetch it first.`,
  );
}

/** A base that has moved on would make its own later work look like the head's. */
async function forkPoint(repo: string, base: string, headId: string): Promise<string> {
  const baseId = await commitId(repo, '--base', base);
  return (await ask(repo, ['merge-base', baseId, headId])) ?? baseId;
}

/** A first commit is compared with the empty tree. */
async function parentOf(repo: string, headId: string): Promise<string> {
  const [header = ''] = (await usersGit(['cat-file', 'commit', headId], repo)).split('\n\n');
  const parent = /^parent (\w+)$/m.exec(header)?.[1];
  return parent ? commitId(repo, 'The parent', parent) : usersGit(['hash-object', '-t', 'tree', '--stdin'], repo);
}
