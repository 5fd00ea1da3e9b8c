import { git } from '@countersign/repo/git/git';
import { removeInside, writeInside } from '@countersign/sandbox/disk/confined-files';
import type { Claim, Repository } from '../workspace/mirrors';

/** Text by path. `null` deletes, `{ link }` makes a symbolic link, and text that starts with `#!` is executable. */
export type Files = Record<string, string | null | { link: string }>;

export interface TestRepository {
  url: string;
  /** The first commit, on `main`. */
  base: string;
  /** Commits `files` on top of `parent` (the base by default) on no branch, and answers the commit's id. */
  commit(files: Files, parent?: string): Promise<string>;
  /** The `commit` and `repository` of a Dispatch. */
  claim(commit: string, repository?: Partial<Repository>): Claim;
  git(...args: string[]): Promise<string>;
}

const IDENTITY = ['-c', 'user.name=builder', '-c', 'user.email=builder@example.test'];

export async function makeRepository(url: string, files: Files): Promise<TestRepository> {
  const run = (...args: string[]) => git([...IDENTITY, ...args], { cwd: url });

  async function save(changes: Files) {
    for (const [path, content] of Object.entries(changes)) {
      if (content === null) await removeInside(url, path);
      else if (typeof content !== 'string') await writeInside(url, path, { bytes: content.link, mode: '120000' });
      else await writeInside(url, path, { bytes: content, mode: content.startsWith('#!') ? '100755' : '100644' });
    }
    await run('add', '--all', '--force');
    await run('commit', '--quiet', '--allow-empty', '--message', 'Change');
    return run('rev-parse', 'HEAD');
  }

  await run('init', '--quiet', '--template=', '--initial-branch=main');
  const base = await save(files);
  // There is one work tree, so commits take turns.
  let last: Promise<unknown> = Promise.resolve();
  return {
    url,
    base,
    commit: (changes, parent = base) =>
      (last = last
        .then(() => run('checkout', '--quiet', '--force', '--detach', parent))
        .then(() => save(changes))) as Promise<string>,
    claim: (commit, repository) => ({ commit, repository: { name: 'shop', url, base, protect: [], ...repository } }),
    git: run,
  };
}
