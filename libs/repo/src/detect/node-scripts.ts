import { posix } from 'node:path';
import { parsed, type ProjectFiles } from './project-files';

type Engine = { name?: unknown; version?: unknown } | null;

/** Nothing in it is sure to have the type that npm asks for. */
export interface Manifest {
  scripts?: Record<string, unknown> | null;
  workspaces?: unknown;
  dependencies?: unknown;
  devDependencies?: unknown;
  packageManager?: unknown;
  devEngines?: { packageManager?: Engine | Engine[] } | null;
}

export type Scripts = Map<string, string>;

export const manifestIn = ({ read }: ProjectFiles, folder: string): Manifest =>
  parsed<Manifest>(read(posix.join(folder, 'package.json')), JSON.parse) ?? {};

export const dependsOn = ({ dependencies, devDependencies }: Manifest, name: string): boolean =>
  [dependencies, devDependencies].some((table) => Object.hasOwn(Object(table), name));

/** A script that only says that there is nothing to run. */
const PLACEHOLDER = /^\s*(?:(?:echo\b[^&;|]*|exit \d|true)\s*(?:&&|;|$)\s*)*$/;

export const scriptsOf = ({ scripts }: Manifest): Scripts =>
  new Map(
    Object.entries(scripts ?? {}).flatMap(([name, text]) =>
      typeof text === 'string' && !PLACEHOLDER.test(text) ? [[name, text] as const] : [],
    ),
  );

/** The arguments of a command that starts scripts. */
const STARTED =
  /(?<![\w-])(?:npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently|node --run)\b([^&;|]*)/g;

/** The script, and those that it leads to in its own package. */
export function reachedFrom(scripts: Scripts, first: string): Scripts {
  const reached: Scripts = new Map();
  const names = new Set([first]);
  for (const name of names) {
    const text = scripts.get(name);
    if (text === undefined) continue;
    reached.set(name, text);
    const words = [...text.matchAll(STARTED)].flatMap(([, rest = '']) => rest.split(/[\s'",]+/));
    for (const word of [`pre${name}`, `post${name}`, ...words.map((each) => each.replace(/^(?:npm)?:/, ''))]) {
      const [, prefix] = /^(.+?)\*/.exec(word) ?? [];
      for (const other of scripts.keys()) if (prefix ? other.startsWith(prefix) : other === word) names.add(other);
    }
  }
  return reached;
}

/** All that a script runs in its own package, a script to a line. */
export const textFrom = (scripts: Scripts, first: string): string =>
  [...reachedFrom(scripts, first).values()].join('\n');

/** What keeps a runner waiting for changes even where `CI` is set. */
const WATCHING =
  / --watch(?:All)?(?:=true)?(?=\s|$)|(?<=\b(?:vitest|mocha|ava)\b[^&;|\n]*) -w(?=\s|$)|(?<=\bvitest) (?:watch|dev)\b/g;

export const withoutWatching = (text: string): string => text.replace(WATCHING, '');
export const watches = (text: string): boolean => withoutWatching(text) !== text || /\bnodemon\b/.test(text);
