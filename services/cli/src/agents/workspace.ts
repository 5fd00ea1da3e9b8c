import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { RunnerFailed } from '@countersign/agents/run-agent';
import type { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import type { Task } from '@countersign/contracts/task';
import { addWorkTree } from '@countersign/repo/git/add-work-tree';
import { orNothing } from '@countersign/repo/git/git';
import { snapshot } from '@countersign/repo/git/snapshot';
import { type Stack, Unstackable } from '@countersign/repo/git/stack';
import { commitTree, findWorkTree, usersGit } from '@countersign/repo/git/work-tree';
import { UsageError } from '../errors';
import { FETCH, obtainIn, stackIn } from '../stack-in-clone';
import { findCommit } from '../working-tree';

/** Git wants an identity even for a merge that it does not commit. */
const MERGE = '-c user.name=countersign -c user.email=countersign@localhost merge --no-commit --no-ff'.split(' ');

export interface Workspace {
  folder: string;
  /** What the agent should know about the folder. */
  hint?: string;
  /** Commits the files where the verifier can fetch them. */
  submit(): Promise<string | undefined>;
  /** Merges what the task now starts from into the files, which leaves markers where they conflict. */
  catchUp?(now: Task): Promise<void>;
  /** What the submitted commit changes. */
  diff?(): Promise<string>;
  /** Clears up, and says where the work is. */
  close(): Promise<string | undefined>;
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Work trees share their clone's FETCH_HEAD, refs and list of work trees, which git does not guard against two commands. */
function inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
  const turn = lastTurn.then(step);
  lastTurn = turn.catch(() => undefined);
  return turn;
}

/** A fresh work tree on the branch `countersign/TASK`, or an empty folder for a task without a repository. */
export const openWorkspace = (client: Client, task: Task, parent: string): Promise<Workspace> =>
  inTurn(() => open(client, task, parent));

async function open(client: Client, task: Task, parent: string): Promise<Workspace> {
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
  const stack = await fetchStack(task, repository, clone);
  const [start, resumed] = [stack.top, await resume(task, stack, repository, clone)];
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
      // Only a parent can be done with no change of its own.
      if ((await save()) === start && start !== stack.start && task.children.length === 0)
        throw new RunnerFailed('The agent changed nothing.');
      if (!isLocal)
        await usersGit(['push', '--quiet', '--force', '--', repository.url, `${tip}:refs/heads/${branch}`], folder);
      return tip;
    },
    async catchUp(now) {
      const onto = await inTurn(async () => (await fetchStack(now, repository, clone)).forMerging());
      await orNothing(usersGit([...MERGE, onto], folder));
      // Git fails alike for a conflict and for a merge that it could not start.
      merged = await usersGit(['rev-parse', '--verify', 'MERGE_HEAD'], folder);
      isMerging = true;
    },
    diff: () => usersGit(['diff-tree', '--patch', '--find-renames', merged ?? start, tip], folder),
    async close() {
      await save();
      await inTurn(remove);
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

/** The task's base as it is now, with the verified work that the task builds on. */
async function fetchStack(task: Task, { url }: Repository, clone: string): Promise<Stack> {
  const { follow, base = '' } = task.repository ?? {};
  const isHere = !follow && (await findCommit(base, clone));
  if (!isHere) await usersGit([...FETCH, url, follow ? `refs/heads/${follow}` : base], clone);
  const start = follow ? await usersGit(['rev-parse', 'FETCH_HEAD'], clone) : base;
  return stackIn(clone, task, start, { url }).catch((error: unknown) => {
    throw error instanceof Unstackable ? new RunnerFailed(error.message) : error;
  });
}

/** The stack with what an earlier run left, if one did. */
async function resume(task: Task, stack: Stack, { url }: Repository, clone: string): Promise<string | undefined> {
  const claimed = task.claims.at(-1)?.commit;
  const left = await findCommit(`refs/heads/countersign/${task.id}`, clone);
  const earlier = left ?? (claimed && (await obtainIn(clone, claimed, url)) ? claimed : undefined);
  const joined = earlier === undefined ? undefined : await stack.join(earlier);
  if (!joined || 'merged' in joined) return joined?.merged;
  throw new RunnerFailed(
    `the earlier attempt conflicts with the rest of what ${task.id} starts from. Merge them first.`,
  );
}
