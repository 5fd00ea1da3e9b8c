import { posix } from 'node:path';
import { commandsIn, type ShellCommand } from '../shell/commands';
import { isWithin } from './is-within';
import type { Layout } from './layout';

/** What a step's commands do with the repository's files, directly or through scripts. */
export interface NamedFiles {
  /** Code that a command runs or loads, or may. */
  run: Set<string>;
  /** Files, folders and globs that a command only looks at. */
  inspected: string[];
  /** The package scripts that are reached. */
  scripts: Set<string>;
  /** Some command runs code of the repository, so a file that another looks at may hold what that code must yield. */
  runsRepository: boolean;
}

/** Programs that never run what they are given. Any other may, so a program that is missing here costs only a hold. */
const READER =
  /^(?:[ef]?grep|rg|cat|test|\[\[?|[jy]q|wc|head|tail|ls|find|file|stat|sed|awk|sort|uniq|cut|tr|tee|echo|printf|true|cp|shellcheck)$/;
const CHECKS_CODE =
  /^(?:g?cc|[cg]\+\+|clang\S*|tsc|javac|rustc|eslint|prettier|biome|ruff|flake8|pylint|black|mypy|pyright|py_compile|--check)$/;
/** One of the files that these are given holds the expected value. */
const COMPARES = /^(?:diff|cmp|comm|sha\d+sum|md5sum)$/;
const RUNS_SCRIPTS = /^(?:npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|--run)$/;
const RECIPES = /^(?:(?:GNUm|[Mm])akefile|[Jj]ustfile)$/;
const ON_INSTALL = ['install', 'prepare'];
const MOST_SCRIPTS = 500;

const programsOf = ({ words }: ShellCommand): string[] => words.map((word) => posix.basename(word));
const isShell = (path: string, text: string): boolean => /\.(?:ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text);

/** Reads a step's commands and the set-up before them, as the base's scripts have them. `claimed` tells which further files are code. */
export async function namedFiles(
  commands: string[],
  setup: string,
  base: Layout,
  claimed: Layout,
): Promise<NamedFiles> {
  const found: NamedFiles = { run: new Set(), inspected: [], scripts: new Set(), runsRepository: false };
  const paths = [...new Set([...base.files, ...claimed.files])];
  const isFile = (path: string): boolean => base.files.has(path) || claimed.files.has(path);
  const isCode = (path: string): boolean => isFile(path) && (base.files.has(path) ? base : claimed).isCode(path);
  const isKnown = (path: string): boolean => isFile(path) || paths.some((file) => file.startsWith(`${path}/`));
  const packages = base.packages();
  const seen = new Set<string>();
  /** A file that is read into a variable, or by an unknown program, may be what the product's output is held against. */
  const unsure: string[] = [];

  /** A word may be a path, an option's value, a module's name, or inline code that mentions any of them. */
  function candidatesIn(word: string, folders: string[]): string[] {
    const parts = [word, ...word.split(/[^\p{L}\p{N}_./@-]+/u)].filter((part) => /^[^-/]/.test(part));
    const asModules = parts.flatMap((part) => (/^[\w.]+$/.test(part) ? [`${part.replaceAll('.', '/')}.py`] : []));
    // `$(dirname "$0")/check.py` and `$PWD/check.py` leave a path that starts with a slash.
    const tail = /[)}"\w]\/([\w./-]+)$/.exec(word.includes('$') ? word : '')?.[1] ?? [];
    const names = [...parts, ...asModules, ...parts.map((part) => `${part}.js`)].concat(tail);
    return folders.flatMap((folder) => names.map((name) => posix.join(folder, name).replace(/(?<=.)\/$/, '')));
  }

  async function followScripts(words: string[]): Promise<void> {
    const installs = words.length === 1 || words.some((word) => /^(?:ci|i|install)$/.test(word));
    const asked = [
      ...words.map((word) => (word === 't' ? 'test' : word.replace(/^npm:/, ''))),
      ...(installs ? ON_INSTALL : []),
    ];
    const isAsked = (name: string): boolean =>
      asked.some((word) => word === name || (/.\*/.test(word) && name.startsWith(word.replace(/\*.*/, ''))));
    for (const [folder, { scripts }] of packages) {
      for (const [name, script] of Object.entries(scripts ?? {})) {
        if (!isAsked(name) && !isAsked(name.replace(/^(?:pre|post)/, ''))) continue;
        found.scripts.add(name);
        await follow(String(script), [folder]);
      }
    }
  }

  async function followRecipes(folders: string[]): Promise<void> {
    for (const path of paths.filter((each) => RECIPES.test(posix.basename(each)))) {
      if (!folders.includes(posix.dirname(path))) continue;
      const recipes = base.textOf(path).match(/(?<=^[\t ]+[@+-]*)[^\s@+-].*/gm) ?? [];
      // Which recipes a target reaches is not known, so what they inspect counts for nothing.
      const known = [found.inspected.length, unsure.length];
      for (const recipe of recipes) await follow(recipe, [posix.dirname(path)]);
      [found.inspected.length = 0, unsure.length = 0] = known;
    }
  }

  async function visit(command: ShellCommand, statement: ShellCommand[], folders: string[]): Promise<void> {
    const { words, inputs } = command;
    const programs = programsOf(command);
    const isReader = (each: ShellCommand): boolean =>
      programsOf(each).some((name, at) => READER.test(name) && leads(each, at));
    const operands = [...words, ...inputs];
    const named = operands.flatMap((word) => candidatesIn(word, folders));
    const leads = (each: ShellCommand, at: number): boolean =>
      !programsOf(each)
        .slice(0, at)
        .some((name) => RUNS_SCRIPTS.test(name) || /^(?:make|just|go|cargo|run|-m)$/.test(name)) &&
      !each.words.slice(0, at).some((word) => candidatesIn(word, folders).some(isFile));

    if (statement.every(isReader)) {
      const takesPatterns =
        words.some((word) => /^-[a-zA-Z]*f$/.test(word)) && programs.some((name) => /grep$/.test(name));
      const given = folders.flatMap((folder) => operands.slice(1).map((word) => posix.join(folder, word)));
      const isPlace = (path: string): boolean => path === '.' || /[*?]/.test(path) || isKnown(path.replace(/\/$/, ''));
      const others = statement.filter((each) => each !== command).flatMap((each) => each.words.slice(1));
      const isHeldAgainstAnother = others.some(
        (word) => !word.includes('$') && candidatesIn(word, folders).some(isFile),
      );
      if (!takesPatterns && !(command.substituted && isHeldAgainstAnother))
        (command.substituted ? unsure : found.inspected).push(...given.filter(isPlace));
      return;
    }
    if (programs.some((name) => RUNS_SCRIPTS.test(name)))
      await followScripts(programs.concat(words.slice(1)).filter(isDistinct));
    if (programs.some((name) => /^(?:g?make|just)$/.test(name))) await followRecipes(folders);
    for (const word of words.filter(
      (each, at) => /\s/.test(each) && (words[at - 1] !== '-e' || /sh$/.test(words[0] ?? '')),
    ))
      await follow(word, folders);

    const code = programs.some((name) => CHECKS_CODE.test(name)) ? [] : named.filter(isCode);
    for (const path of code) {
      found.run.add(path);
      if (isShell(path, base.textOf(path))) await follow(base.textOf(path), [...folders, posix.dirname(path)]);
    }
    found.runsRepository ||=
      named.some((path) => path !== '.' && (isCode(path) || (!isFile(path) && isKnown(path)))) ||
      /^[^/]+\//.test(words[0] ?? '') ||
      programs.some((name) => RUNS_SCRIPTS.test(name) || /^(?:g?make|just|run)$/.test(name));
    if (!statement.flatMap(programsOf).some((name) => COMPARES.test(name)))
      unsure.push(...named.filter((path) => isFile(path) && !isCode(path)));
  }

  async function follow(script: string, start: string[]): Promise<void> {
    const key = `${start.join()}\0${script}`;
    if (seen.has(key) || seen.size >= MOST_SCRIPTS) return;
    seen.add(key);
    const all = await commandsIn(script);
    const entered = all.flatMap(({ words }) =>
      words.filter((_, at) => /^(?:cd|pushd|-C|--prefix)$/.test(words[at - 1] ?? '')),
    );
    const moved = start.flatMap((from) => entered.map((folder) => posix.join(from, folder).replace(/(?<=.)\/$/, '')));
    const folders = [...new Set([...start, ...moved.filter((folder) => paths.some((path) => isWithin(path, folder)))])];
    for (const command of all.filter(({ words }) => !/^(?:cd|pushd)$/.test(words[0] ?? ''))) {
      await visit(
        command,
        all.filter(({ statement }) => statement === command.statement),
        folders,
      );
    }
  }

  await follow(setup, ['.']);
  // A set-up checks nothing.
  [found.inspected.length, unsure.length, found.runsRepository] = [0, 0, false];
  found.scripts.clear();
  seen.clear();
  for (const command of commands) await follow(command, ['.']);
  if (!found.runsRepository) found.inspected.push(...unsure);
  return found;
}

const isDistinct = (word: string, at: number, words: string[]): boolean => words.indexOf(word) === at;
