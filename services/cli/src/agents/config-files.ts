import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { PROTOCOLS } from '@countersign/agents/hook-protocol';
import { type AgentName, AGENTS } from '@countersign/agents/names';
import { configFor, type Invocation } from '@countersign/agents/setup/agent-config';
import type { Edit } from '@countersign/agents/setup/edit-config';
import { agentKey, ALIAS_KEY, aliasFor, sharedInvocation } from '@countersign/agents/setup/shared-invocation';
import { undoConfig } from '@countersign/agents/setup/undo-config';
import { userHookFile } from '@countersign/agents/setup/user-hooks';
import { usersGit, type WorkTree } from '@countersign/repo/git/work-tree';
import { pathFolders, which } from '@countersign/local/run';
import { type Change, EditedFiles } from './edited-files';
import { excludeFile, isConfigured, isIgnored, isTracked, withoutRules, withRules } from './git-settings';
import { dataFolder, type DataOptions, projectFile } from './project';

/** The words that start this program. Agents have an environment of their own, so nothing may depend on this one. */
export function ownCommand(): string[] {
  const script = realpathSync(process.argv[1] as string);
  const lasting = pathFolders().filter((folder) => !folder.includes('node_modules'));
  const installed = which('countersign', lasting);
  return installed && realpathSync(installed) === script ? ['countersign'] : [process.execPath, script];
}

const ownInvocation = (options: DataOptions): Invocation => ({
  program: ownCommand(),
  options: options.data || process.env.XDG_DATA_HOME ? ['--data', dataFolder(options)] : [],
});

export const pathsOf = (agent: AgentName): string[] => Object.keys(configFor(agent, sharedInvocation(agent)).edits);

/** A data folder outside the home, as in a test or a CI job, is a set-up apart, which leaves the home alone. */
export const userHooks = (agent: AgentName, options: DataOptions): string | undefined =>
  dataFolder(options).startsWith(join(homedir(), sep)) ? userHookFile(agent) : undefined;

const NO_HOME_HOOKS =
  'Your home is left alone, since the data folder is outside it. Run this again after `git clean -x`, and in each new work tree that an agent starts in.';

const editFile = (files: EditedFiles, path: string, edits: Edit[] = []): Change =>
  files.edit(
    path,
    (text) => edits.reduce((now, edit) => edit(now), text),
    (text, original) => undoConfig(path, text, original),
  );

interface ConfigPlan {
  /** Answers with the files that it changed, and with what the person must know. */
  write(): Promise<{ written: string[]; note?: string }>;
}

export const shown = (root: string, path: string): string =>
  path.startsWith(root + sep) ? relative(root, path) : path;

/** Works out every change before any is made. Only a file that git ignores may name paths of this machine. */
export async function planConfig(tree: WorkTree, agent: AgentName, options: DataOptions): Promise<ConfigPlan> {
  const { root } = tree;
  const files = new EditedFiles(dataFolder(options));
  const [own, shared] = [configFor(agent, ownInvocation(options)), configFor(agent, sharedInvocation(agent))];
  const userFile = userHooks(agent, options);
  const isFirst = !existsSync(projectFile(options, tree));
  const changes: Change[] = [];
  const created: string[] = [];
  for (const path of pathsOf(agent)) {
    const tracked = await isTracked(root, path);
    if (!tracked && !existsSync(join(root, path))) created.push(path);
    // Agents run a hook once where two files give the very same command.
    const isRepeated = userFile !== undefined && path === PROTOCOLS[agent].file;
    const isPrivate = created.includes(path) || (await isIgnored(root, path));
    const change = editFile(files, join(root, path), (isPrivate && !isRepeated ? own : shared).edits[path]);
    if (change.isNeeded) changes.push(change);
  }

  return {
    async write() {
      await usersGit(['config', '--local', ALIAS_KEY, aliasFor(ownCommand(), dataFolder(options))], root);
      await usersGit(['config', '--local', agentKey(agent), 'true'], root);
      if (isFirst) files.leave(excludeFile(tree));
      files.edit(excludeFile(tree), (text) => withRules(text, created), withoutRules(AGENTS.flatMap(pathsOf))).make();
      for (const change of changes) change.make();
      const isApart = !userFile && userHookFile(agent) !== undefined;
      const notes = [own.note, isApart && NO_HOME_HOOKS];
      try {
        const change = userFile && editFile(files, userFile, shared.hooks);
        if (change && change.isNeeded) {
          change.make();
          changes.push(change);
          notes.push(
            `The hooks in ${userFile} outlast \`git clean\`, and do nothing in a repository that is not set up.`,
          );
        }
      } catch (error) {
        notes.push(`A new work tree will have no hooks, since ${userFile} took none: ${(error as Error).message}`);
      }
      const written = changes.map(({ path }) => shown(root, path));
      return { written, note: notes.filter(Boolean).join('\n') || undefined };
    },
  };
}

/** Puts back the ignored files that `git clean` took, or that a new work tree never had. */
export async function restoreConfig({ root }: WorkTree, agent: AgentName, options: DataOptions): Promise<void> {
  // This process has the agent's PATH, so the alias knows better how Countersign starts. 0.1.0 wrote none.
  if (!(await isConfigured(root, agent))) return;
  const files = new EditedFiles(dataFolder(options));
  for (const [path, edits] of Object.entries(configFor(agent, sharedInvocation(agent)).edits))
    if (!existsSync(join(root, path)) && (await isIgnored(root, path))) editFile(files, join(root, path), edits).make();
}
