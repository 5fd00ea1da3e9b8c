import { rmdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { type AgentName, AGENTS } from '@countersign/agents/names';
import { agentKey, ALIAS_KEY } from '@countersign/agents/setup/shared-invocation';
import { undoConfig } from '@countersign/agents/setup/undo-config';
import { usersGit, type WorkTree } from '@countersign/repo/git/work-tree';
import { pathsOf, shown, userHooks } from './config-files';
import { type Change, EditedFiles } from './edited-files';
import { asks, excludeFile, isAsCommitted, withoutRules } from './git-settings';
import { dataFolder, type DataOptions } from './project';

async function rootsOf({ root }: WorkTree): Promise<string[]> {
  const listing = await usersGit(['worktree', 'list', '--porcelain', '-z'], root);
  const listed = listing.split('\0').flatMap((line) => (line.startsWith('worktree ') ? line.slice(9) : []));
  return [...new Set([root, ...listed.map((path) => join(path))])];
}

function removeEmptyFolders(folder: string, root: string): void {
  try {
    for (let empty = folder; empty.startsWith(root + sep); empty = dirname(empty)) rmdirSync(empty);
  } catch {
    // This one holds something else.
  }
}

interface Removal {
  agents: AgentName[];
  /** No other agent stays set up here. */
  isWhole: boolean;
  /** Those of `agents` that no other repository uses. */
  unused: AgentName[];
}

/** Takes out what `init` wrote, in every work tree, and lists the files. If one cannot be read, none is changed. */
export async function removeConfig(
  tree: WorkTree,
  { agents, isWhole, unused }: Removal,
  options: DataOptions,
): Promise<string[]> {
  const files = new EditedFiles(dataFolder(options));
  const undo = (path: string): Change => files.undo(path, (text, original) => undoConfig(path, text, original));
  const paths = agents.flatMap(pathsOf);
  const changes = unused
    .flatMap((agent) => userHooks(agent, options) ?? [])
    .map((path) => ({ root: path, ...undo(path) }));
  for (const root of await rootsOf(tree))
    for (const path of paths) {
      const isTeams = !files.knows(join(root, path)) && (await isAsCommitted(root, path));
      if (!isTeams) changes.push({ root, ...undo(join(root, path)) });
    }
  for (const { root, path, isNeeded, make } of changes) {
    make();
    if (isNeeded) removeEmptyFolders(dirname(path), root);
  }
  const rules = withoutRules(AGENTS.flatMap(pathsOf));
  (isWhole ? files.undo(excludeFile(tree), rules) : files.edit(excludeFile(tree), withoutRules(paths), rules)).make();
  for (const key of [...agents.map(agentKey), ...(isWhole ? [ALIAS_KEY] : [])])
    await asks(['config', '--local', '--unset', key], tree.root);
  return changes.filter(({ isNeeded }) => isNeeded).map(({ path }) => shown(tree.root, path));
}
