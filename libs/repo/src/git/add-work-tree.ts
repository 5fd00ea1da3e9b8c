import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { orNothing } from './git';
import { usersGit } from './work-tree';

/**
 * Makes `folder` a work tree of `clone`, and answers with what removes it. Each submodule whose commit the clone has
 * becomes a work tree of the clone's own copy, so nothing is fetched, and what is committed in it outlasts the folder.
 */
export async function addWorkTree(clone: string, folder: string, commit: string): Promise<() => Promise<void>> {
  await usersGit(['worktree', 'add', '--quiet', '--detach', folder, commit], clone);
  const listing = await usersGit(['ls-files', '-z', '--stage'], folder);
  const removals: (() => Promise<void>)[] = [];
  for (const [, id = '', path = ''] of listing.matchAll(/(?<=^|\0)160000 (\w+) 0\t([^\0]+)/g)) {
    const copy = join(clone, path);
    if (existsSync(join(copy, '.git')) && (await orNothing(usersGit(['cat-file', '-t', id], copy))))
      removals.push(await addWorkTree(copy, join(folder, path), id));
  }
  return async () => {
    // Whoever worked there may have moved or deleted a submodule.
    for (const remove of removals) await orNothing(remove().then(() => ''));
    await usersGit(['worktree', 'remove', '--force', folder], clone);
  };
}
