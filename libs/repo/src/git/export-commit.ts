import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from './git';
import { objectFormatOf } from './mirror';

/** No checkout outlives a crash, so none is worth waiting for the disk. */
const PACK = '-c core.fsync=none pack-objects --quiet --revs --window=0 --compression=0'.split(' ');

/**
 * Writes a commit's files into the empty `directory`, with a `.git` like that of a clone of depth one. It shares
 * nothing with the mirror, so neither other commits nor the remote's address can be read from it.
 */
export async function exportCommit(mirror: string, commit: string, directory: string): Promise<void> {
  const dotGit = join(directory, '.git');
  await Promise.all(['objects/pack', 'refs'].map((path) => mkdir(join(dotGit, path), { recursive: true })));
  // dotnet refuses to build in a repository that names this extension, even for SHA-1.
  const config = `[core]\nrepositoryformatversion = ${objectFormatOf(commit) === 'sha1' ? '0' : '1\n[extensions]\nobjectformat = sha256'}\n`;
  const env = { GIT_DIR: mirror, GIT_WORK_TREE: directory, GIT_INDEX_FILE: join(dotGit, 'index') };
  const pack = [...PACK, join(dotGit, 'objects/pack/pack')];
  // All must have ended before a caller clears up after the one that failed.
  const outcomes = await Promise.allSettled([
    git(['read-tree', '--reset', '-u', '--end-of-options', commit], { cwd: directory, env }),
    git(pack, { env: { GIT_DIR: mirror }, input: `--shallow ${commit}\n${commit}\n` }),
    writeFile(join(dotGit, 'HEAD'), `${commit}\n`),
    writeFile(join(dotGit, 'shallow'), `${commit}\n`),
    writeFile(join(dotGit, 'config'), config),
  ]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
