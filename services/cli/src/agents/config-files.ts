import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentName } from '@countersign/agents/names';
import { configFor, type Invocation } from '@countersign/agents/setup/agent-config';
import type { WorkTree } from '@countersign/repo/git/work-tree';
import { pathFolders, which } from '@countersign/local/run';
import { UsageError } from '../errors';
import { dataFolder, type DataOptions } from './project';

interface ConfigFile {
  path: string;
  text: string;
  isNew: boolean;
}

const BOM = '\uFEFF';

/** The words that start this program. Agents have an environment of their own, so nothing may depend on this one. */
export function ownCommand(): string[] {
  const script = realpathSync(process.argv[1] as string);
  const lasting = pathFolders().filter((folder) => !folder.includes('node_modules'));
  const installed = which('countersign', lasting);
  return installed && realpathSync(installed) === script ? ['countersign'] : [process.execPath, script];
}

const invocation = (options: DataOptions): Invocation => ({
  program: ownCommand(),
  options: options.data || process.env.XDG_DATA_HOME ? ['--data', dataFolder(options)] : [],
});

/** The files that must change, with their new text. */
export function planConfig(
  { root }: WorkTree,
  agent: AgentName,
  options: DataOptions,
): { files: ConfigFile[]; note?: string } {
  const { edits, note } = configFor(agent, invocation(options));
  const files = Object.entries(edits).flatMap(([path, steps]) => {
    const isNew = !existsSync(join(root, path));
    const before = isNew ? '' : readFileSync(join(root, path), 'utf8');
    const mark = before.startsWith(BOM) ? BOM : '';
    try {
      const text = mark + steps.reduce((now, edit) => edit(now), before.slice(mark.length));
      return text === before ? [] : { path, text, isNew };
    } catch (error) {
      throw new UsageError(`Cannot add to ${path}, so nothing was changed. Mend it first: ${(error as Error).message}`);
    }
  });
  return { files, note };
}

/** A new file names paths of this machine, so git is told, in this clone only, to ignore it. */
export function writeConfig({ root, gitFolder }: WorkTree, files: ConfigFile[]): string[] {
  const exclude = join(gitFolder, 'info', 'exclude');
  for (const { path, text, isNew } of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
    if (!isNew) continue;
    mkdirSync(dirname(exclude), { recursive: true });
    const rules = existsSync(exclude) ? readFileSync(exclude, 'utf8') : '';
    if (!rules.split('\n').includes(`/${path}`))
      appendFileSync(exclude, `${/[^\n]$/.test(rules) ? '\n' : ''}/${path}\n`);
  }
  return files.map(({ path }) => path);
}
