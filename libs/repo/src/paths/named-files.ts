import { posix } from 'node:path';
import type { Layout } from './layout';
import { pathsIn, programsOf, type ReachedCommand, reachedCommands, startsTasks } from './reached-commands';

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
  /** What such a command prints is looked at. */
  checksOutput: boolean;
  /** It has several commands that may each fail it. */
  isCompound: boolean;
}

export const NOTHING_NAMED: NamedFiles = {
  run: new Set(),
  inspected: [],
  scripts: new Set(),
  runsRepository: false,
  checksOutput: false,
  isCompound: false,
};

/** Programs that never run what they are given. Any other may, so a program that is missing here costs only a hold. */
const READER =
  /^(?:[ef]?grep|rg|cat|test|\[\[?|[jy]q|wc|head|tail|ls|find|file|stat|sed|awk|sort|uniq|cut|tr|tee|echo|printf|true|cp|shellcheck)$/;
const CHECKS_CODE =
  /^(?:g?cc|[cg]\+\+|clang\S*|tsc|javac|rustc|eslint|prettier|biome|ruff|flake8|pylint|black|mypy|pyright|py_compile|--check)$/;
/** One of the files that these are given holds the expected value. */
const COMPARES = /^(?:diff|cmp|comm|sha\d+sum|md5sum)$/;
/** After one of these, a word such as `test` is no program. */
const HAS_SUBCOMMANDS = /^(?:go|cargo|run|mvn|gradlew?|dotnet|-m)$/;

/** Reads a step's commands, and the set-up before them, as the base's scripts have them. */
export async function namedFiles(commands: string[], setup: string, base: Layout, claim: Layout): Promise<NamedFiles> {
  const isFile = (path: string): boolean => base.files.has(path) || claim.files.has(path);
  const isFolder = (path: string): boolean => base.folders.has(path) || claim.folders.has(path);
  const isCode = (path: string): boolean => isFile(path) && (base.files.has(path) ? base : claim).isCode(path);
  const pathsOf = ({ words, inputs, folders }: ReachedCommand): string[] =>
    [...words, ...inputs].flatMap((word) => pathsIn(word, folders));
  const has = (command: ReachedCommand, pattern: RegExp): boolean =>
    programsOf(command).some((name) => pattern.test(name));

  /** The reader is the program itself, or comes after wrappers such as `timeout 5`. */
  function isReader(command: ReachedCommand): boolean {
    const at = programsOf(command).findIndex((name) => READER.test(name));
    const isWrapper = (word: string): boolean =>
      !startsTasks(word) && !HAS_SUBCOMMANDS.test(word) && !pathsIn(word, command.folders).some(isFile);
    return at >= 0 && command.words.slice(0, at).every(isWrapper) && !isFile(posix.normalize(command.words[at] ?? ''));
  }
  const mayRun = ({ peers }: ReachedCommand): boolean => !peers.every(isReader);

  /** What a reader looks at, unless that gives it the pattern or the value to look for in another file. */
  function lookedAt(command: ReachedCommand): string[] {
    const { words, inputs, folders, peers, substituted } = command;
    const takesPatterns = has(command, /grep$/) && words.some((word) => /^-[a-zA-Z]*f$/.test(word));
    const others = peers
      .filter((peer) => peer !== command)
      .flatMap((peer) => peer.words.filter((word) => !word.includes('$')));
    if (takesPatterns || (substituted && others.some((word) => pathsIn(word, folders).some(isFile)))) return [];
    return folders
      .flatMap((folder) =>
        [...words.slice(1), ...inputs].map((word) => posix.join(folder, word).replace(/(?<=.)\/$/, '')),
      )
      .filter((path) => isFile(path) || isFolder(path) || /[*?]/.test(path));
  }

  // A shell script has been read, and its own commands say what it does.
  const isUnread = (path: string): boolean => (isCode(path) && !base.isShell(path)) || (path !== '.' && isFolder(path));
  const isBuiltProgram = ({ words: [program = ''], folders }: ReachedCommand): boolean =>
    /^[^/]+\//.test(program) && !pathsIn(program, folders).some(isFile);
  const runsRepository = (command: ReachedCommand): boolean =>
    pathsOf(command).some(isUnread) ||
    isBuiltProgram(command) ||
    programsOf(command).some((name) => startsTasks(name) || name === 'run');

  const own = await reachedCommands(commands, base, mayRun);
  const running = own.filter(mayRun);
  const preparing = (await reachedCommands([setup], base, mayRun)).filter(mayRun);
  const readers = own.filter((command) => !mayRun(command) && !command.inRecipe);
  const runsAny = running.some(runsRepository);
  // A file that is read into a variable, or by an unknown program, may be what the product's output is held against.
  const unsure = [
    ...readers.filter(({ substituted }) => substituted).flatMap(lookedAt),
    ...running
      .filter(({ peers }) => !peers.some((peer) => has(peer, COMPARES)))
      .flatMap(pathsOf)
      .filter((path) => isFile(path) && !base.isShell(path)),
  ];
  return {
    run: new Set(
      [...running, ...preparing]
        .filter((command) => !has(command, CHECKS_CODE))
        .flatMap(pathsOf)
        .filter(isCode),
    ),
    inspected: [...readers.filter(({ substituted }) => !substituted).flatMap(lookedAt), ...(runsAny ? [] : unsure)],
    scripts: new Set(own.flatMap(({ script }) => script ?? [])),
    runsRepository: runsAny,
    checksOutput: running.some(
      (command) =>
        runsRepository(command) && command.peers.some((peer) => has(peer, /grep$|^(?:test|\[\[?|diff|cmp)$/)),
    ),
    isCompound: own.filter((command) => !programsOf(command).some(startsTasks)).length > 1,
  };
}
