import { posix } from 'node:path';
import { commandsIn, type ShellCommand } from '../shell/commands';
import type { Layout } from './layout';

/** A simple command that a script leads to. */
export interface ReachedCommand extends ShellCommand {
  /** All the commands of its pipeline, with those that are substituted into it. */
  peers: ReachedCommand[];
  /** The folders that it may run in. */
  folders: string[];
  /** The package script that it stands in. */
  script?: string;
  /** It stands in a Makefile, of which nobody can say which recipes run. */
  inRecipe: boolean;
}

type Place = Pick<ReachedCommand, 'folders' | 'script' | 'inRecipe'>;

const RUNS_SCRIPTS = /^(?:npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently|--run)$/;
const RUNS_RECIPES = /^(?:g?make|just)$/;
const RECIPE_FILES = ['GNUmakefile', 'Makefile', 'makefile', 'justfile', 'Justfile'];
const MOST_SCRIPTS = 1000;

export const programsOf = ({ words }: ShellCommand): string[] => words.map((word) => posix.basename(word));

/** Whether a word starts one of the repository's package scripts or recipes. */
export const startsTasks = (program: string): boolean => RUNS_SCRIPTS.test(program) || RUNS_RECIPES.test(program);

const inFolder = (folder: string, name: string): string => posix.join(folder, name).replace(/(?<=.)\/$/, '');

/** The paths that a word may stand for: as itself, as an option's value, as a module, or inside inline code. */
export function pathsIn(word: string, folders: string[]): string[] {
  // `$PWD/check.py` and `$(dirname "$0")/check.py` start somewhere in the repository.
  const parts = word.replace(/(?:\$\w+|[)}])"?\//g, ' ').split(/[^\p{L}\p{N}_./@-]+/u);
  const names = [word, ...parts]
    .filter((part) => /^[^-/]/.test(part))
    .flatMap((part) => [part, `${part}.js`, `${part.replaceAll('.', '/')}.py`]);
  return folders.flatMap((folder) => names.map((name) => inFolder(folder, name)));
}

/** Whether a package manager that is given these words runs the script of this name. */
function asksFor(words: string[], name: string): boolean {
  const installs = words.length === 1 || words.some((word) => /^(?:ci|i|install)$/.test(word));
  const asked = [
    ...words.map((word) => word.replace(/^t$/, 'test').replace(/^npm:/, '')),
    ...(installs ? ['install', 'prepare'] : []),
  ];
  const matches = (word: string, script: string): boolean =>
    /.\*/.test(word) ? script.startsWith(word.replace(/\*.*/, '')) : word === script;
  return asked.some((word) => matches(word, name) || matches(word, name.replace(/^(?:pre|post)/, '')));
}

/**
 * Every command that `scripts` may lead to, through package scripts, recipes and shell files as `layout` has them.
 * `runs` says whether a command may run the files that it names.
 */
export async function reachedCommands(
  scripts: string[],
  layout: Layout,
  runs: (command: ReachedCommand) => boolean,
): Promise<ReachedCommand[]> {
  const reached: ReachedCommand[] = [];
  const seen = new Set<string>();

  function scriptsOf(command: ReachedCommand): [text: string, place: Place][] {
    const { words, inputs, folders, inRecipe } = command;
    const has = (pattern: RegExp): boolean => programsOf(command).some((name) => pattern.test(name));
    const ofPackages = (has(RUNS_SCRIPTS) ? layout.packages : []).flatMap(([folder, manifest]) =>
      Object.entries(manifest.scripts ?? {})
        .filter(([name]) => asksFor(words, name))
        .map(([script, text]): [string, Place] => [String(text), { folders: [folder], script, inRecipe }]),
    );
    const recipes = (has(RUNS_RECIPES) ? folders : []).flatMap((folder) =>
      RECIPE_FILES.flatMap(
        (name) => layout.textOf(inFolder(folder, name)).match(/(?<=^[\t ]+[@+-]*)[^\s@+-].*/gm) ?? [],
      ).map((text): [string, Place] => [text, { folders: [folder], inRecipe: true }]),
    );
    const files = [...words, ...inputs]
      .flatMap((word) => pathsIn(word, folders))
      .filter((path) => layout.isShell(path))
      .map((path): [string, Place] => [
        layout.textOf(path),
        { ...command, folders: [...folders, posix.dirname(path)] },
      ]);
    // A word with a space in it may be a command, as after `sh -c`.
    const quoted = words.filter((word) => /\s/.test(word)).map((text): [string, Place] => [text, command]);
    return [...ofPackages, ...recipes, ...files, ...quoted];
  }

  async function follow(text: string, { folders: start, script, inRecipe }: Place): Promise<void> {
    const key = JSON.stringify([text, [...new Set(start)], script]);
    if (!text || seen.has(key) || seen.size >= MOST_SCRIPTS) return;
    seen.add(key);
    const parsed = await commandsIn(text);
    const entered = parsed.flatMap(({ words }) =>
      words.filter((_, at) => /^(?:cd|pushd|-C|--prefix)$/.test(words[at - 1] ?? '')),
    );
    const moved = start.flatMap((from) => entered.map((folder) => inFolder(from, folder)));
    const folders = [...new Set([...start, ...moved.filter((folder) => layout.folders.has(folder))])];
    const commands = parsed
      .filter(({ words }) => !/^(?:cd|pushd)$/.test(words[0] ?? ''))
      .map((command): ReachedCommand => ({ ...command, peers: [], folders, script, inRecipe }));
    for (const command of commands) command.peers = commands.filter(({ statement }) => statement === command.statement);
    reached.push(...commands);
    for (const [inner, place] of commands.filter(runs).flatMap(scriptsOf)) await follow(inner, place);
  }

  for (const text of scripts) await follow(text, { folders: ['.'], inRecipe: false });
  return reached;
}
