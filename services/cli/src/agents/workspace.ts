import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { RunnerFailed } from '@countersign/agents/run-agent';
import type { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { addWorkTree } from '@countersign/repo/git/add-work-tree';
import { orNothing } from '@countersign/repo/git/git';
import { snapshot } from '@countersign/repo/git/snapshot';
import { commitTree, findWorkTree, mergedTree, usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from '../errors';

/** Git wants an identity even for a merge that it does not commit. */
const MERGE = '-c user.name=countersign -c user.email=countersign@localhost merge --no-commit --no-ff'.split(' ');

export interface Workspace {
  folder: string;
  /** What the agent should know about the folder. */
  hint?: string;
  /** Commits the files where the verifier can fetch them. */
  submit(): Promise<string | undefined>;
  /** Merges the followed branch's tip into the files, which leaves markers where they conflict. */
  catchUp?(onto: string): Promise<void>;
  /** What the submitted commit changes. */
  diff?(): Promise<string>;
  /** Clears up, and says where the work is. */
  close(): Promise<string | undefined>;
}

/** A fresh work tree on the branch `countersign/TASK`, or an empty folder for a task without a repository. */
export async function openWorkspace(client: Client, task: Task, parent: string): Promise<Workspace> {
  const { repositories } = await client.call('list_repositories', {});
  const repository = repositories.find(({ name }) => name === task.repository?.name);
  const makeFolder = (): string => {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    return realpathSync(mkdtempSync(join(parent, `${task.id}-`)));
  };
  if (!repository) return plainFolder(makeFolder());

  const isLocal = repository.url.startsWith('/') && existsSync(repository.url);
  const clone = isLocal ? repository.url : (await findWorkTree(process.cwd()))?.root;
  if (!clone) throw new UsageError(`Run this in a clone of ${repository.name}.`);
  const branch = `countersign/${task.id}`;
  const { base, start, resumed } = await startingPoint(client, task, repository, clone);
  const folder = makeFolder();
  const remove = await addWorkTree(clone, folder, resumed ?? start);
  const index = `${folder}.index`;

  /** Only the files count. The agent's own commits may have left the base behind. */
  let tip = resumed ?? start;
  let merged: string | undefined;
  let isMerging = false;
  async function save(): Promise<string> {
    const { tree } = await snapshot(folder, index);
    if (isMerging || tree !== (await usersGit(['rev-parse', `${tip}^{tree}`], folder)))
      tip = await commitTree(folder, tree, isMerging && merged ? [tip, merged] : [tip], task.title);
    isMerging = false;
    await usersGit(['reset', '--quiet', tip], folder);
    if (tip !== start) await usersGit(['update-ref', `refs/heads/${branch}`, tip], folder);
    return tip;
  }
  return {
    folder,
    hint: repository.setup && `This is a fresh checkout. Its dependencies are installed with: ${repository.setup}`,
    async submit() {
      // The verifier would take the dependencies' changes for this task's.
      if ((await save()) === start && start !== base) throw new RunnerFailed('The agent changed nothing.');
      if (!isLocal)
        await usersGit(['push', '--quiet', '--force', '--', repository.url, `${tip}:refs/heads/${branch}`], folder);
      return tip;
    },
    async catchUp(onto) {
      await usersGit(['fetch', '--quiet', '--no-tags', '--', repository.url, onto], folder);
      await orNothing(usersGit([...MERGE, onto], folder));
      // Git fails alike for a conflict and for a merge that it could not start.
      merged = await usersGit(['rev-parse', '--verify', 'MERGE_HEAD'], folder);
      isMerging = true;
    },
    diff: () => usersGit(['diff-tree', '--patch', '--find-renames', merged ?? start, tip], folder),
    async close() {
      await save();
      await remove();
      rmSync(index, { force: true });
      return tip === start ? undefined : `on the branch ${branch}`;
    },
  };
}

const plainFolder = (folder: string): Workspace => ({
  folder,
  submit: async () => undefined,
  async close() {
    if (readdirSync(folder).length > 0) return `in ${folder}`;
    rmdirSync(folder);
    return undefined;
  },
});

/** `start` is the base with the verified work that the task builds on; `resumed` adds what an earlier run left. */
async function startingPoint(
  client: Client,
  task: Task,
  { name, url }: Repository,
  clone: string,
): Promise<{ base: string; start: string; resumed?: string }> {
  const git = (...args: string[]): Promise<string> => usersGit(args, clone);
  const fetch = async (what: string): Promise<string> => {
    await git('fetch', '--quiet', '--no-tags', '--', url, what);
    return git('rev-parse', 'FETCH_HEAD');
  };
  const have = async (id: string): Promise<string> =>
    (await orNothing(git('rev-parse', '--verify', `${id}^{commit}`))) ?? fetch(id);
  const holds = async (commit: string, other: string): Promise<boolean> =>
    (await orNothing(git('merge-base', '--is-ancestor', other, commit))) !== undefined;
  const merge = async (onto: string, commit: string, what: string): Promise<string> => {
    if (await holds(onto, commit)) return onto;
    if (await holds(commit, onto)) return commit;
    const tree = await mergedTree(clone, onto, commit);
    if (!tree)
      throw new RunnerFailed(`${what} conflicts with the rest of what ${task.id} starts from. Merge them first.`);
    return commitTree(clone, tree, [onto, commit], `Merge ${what}`);
  };

  const { follow, base: pinned = '' } = task.repository ?? {};
  const base = await (follow ? fetch(`refs/heads/${follow}`) : have(pinned));
  let start = base;
  for (const task_id of [...task.depends_on, ...task.children]) {
    const other = await client.call('get_task', { task_id });
    const commit = other.status === 'verified' && other.repository?.name === name && other.claims.at(-1)?.commit;
    if (commit) start = await merge(start, await have(commit), `the work on ${task_id}`);
  }
  const left = await orNothing(git('rev-parse', '--verify', `refs/heads/countersign/${task.id}`));
  const claimed = task.claims.at(-1)?.commit;
  const earlier = left ?? (claimed && (await orNothing(have(claimed))));
  return { base, start, resumed: earlier ? await merge(start, earlier, 'the earlier attempt') : undefined };
}
