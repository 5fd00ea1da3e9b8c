import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from './git';
import type { History } from './history';
import { type Mirror, objectFormatOf } from './mirror';

export interface ExportedCommit {
  mirror: Mirror;
  commit: string;
  history: History;
  shallow: string[];
  /** The folders with the packs of `history`, by the paths at which a step will see them. */
  alternates: string[];
  /** The LFS files. Their content will take the place of their pointers, which git is not to take for a change. */
  large: string[];
}

/** No checkout outlives a crash, so none is worth waiting for the disk. */
const UNSYNCED = ['-c', 'core.fsync=none'];

/** Most of the time goes into the kernel's making of files, which all cores can share. */
const IN_PARALLEL = ['-c', 'checkout.workers=0', '-c', 'checkout.thresholdForParallelism=1000'];

const linesOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');

/**
 * Writes a commit's files into the empty `directory`, with a `.git` that has its history and tags. That shares nothing
 * with the mirror, so neither other commits nor the remote's address can be read from it.
 */
export async function exportCommit(exported: ExportedCommit, directory: string): Promise<void> {
  const { mirror, commit, history, shallow, alternates, large } = exported;
  const dotGit = join(directory, '.git');
  const folders = ['objects/pack', 'objects/info', 'refs'];
  await Promise.all(folders.map((path) => mkdir(join(dotGit, path), { recursive: true })));
  const files = {
    HEAD: `${commit}\n`,
    // dotnet refuses to build in a repository that names this extension, even for SHA-1.
    config: `[core]\nrepositoryformatversion = ${objectFormatOf(commit) === 'sha1' ? '0' : '1\n[extensions]\nobjectformat = sha256'}\n`,
    'packed-refs': linesOf(history.tags.map(({ id, name }) => `${id} ${name}`)),
    shallow: linesOf(shallow),
    'objects/info/alternates': linesOf(alternates),
  };
  const env = { GIT_DIR: mirror.directory, GIT_WORK_TREE: directory, GIT_INDEX_FILE: join(dotGit, 'index') };
  async function checkOut(): Promise<void> {
    await git([...IN_PARALLEL, 'read-tree', '--reset', '-u', '--end-of-options', commit], { cwd: directory, env });
    const input = large.map((path) => `${path}\0`).join('');
    if (input) await git(['update-index', '--assume-unchanged', '-z', '--stdin'], { cwd: directory, env, input });
  }
  // All must have ended before a caller clears up after the one that failed.
  const outcomes = await Promise.allSettled([
    checkOut(),
    commit !== history.base && mirror.pack(commit, [`^${history.base}`], join(dotGit, 'objects/pack'), UNSYNCED),
    ...Object.entries(files).map(([path, text]) => text && writeFile(join(dotGit, path), text)),
  ]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
