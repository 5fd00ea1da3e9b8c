import { posix } from 'node:path';
import { STARTS_TESTS } from '../../runners/runners';
import { readManifest, type Table, valueAt } from './mixed-files';
import { isInSourceFolder, isTestFile } from './owned-paths';

export interface BaseTree {
  files: ReadonlySet<string>;
  read(path: string): Promise<string>;
}

const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|run)$/;
const PREFIX = /^(?:\w+=.*|env|exec|time|timeout|\d+s?|npx|cross-env|c8|nyc|uv|poetry|then|do|if|!)$/;
const LOADS_NEXT = /^(?:-r|--require|--import|--loader|--test-reporter|-c|--config|-f|-p)$/;
const CHECKER = /test|check|verif|valid|smoke|lint|accept|assert|grade|(?:^|[/._-])ci[/._-]/i;
const STARTS_RUNNER = new RegExp(String.raw`\b(?:${STARTS_TESTS}|node .*--test)\b`);
const READS = { make: ['Makefile', 'makefile', 'GNUmakefile'], just: ['justfile', 'Justfile'] };
const BUILD_FILE = /(?:^|\/)(?:(?:GNU)?makefile|justfile)$/i;
const RUNNER_CONFIG = /(?:^|\/)(?:(?:jest|vite|vitest)\.config|\.mocharc)\.\w+$/;
const SETUP_FILES =
  /(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|runner|require)["']?\s*:\s*(\[[^\]]{0,2000}\]|\S{1,300})/g;

type Caller = 'step' | 'package' | 'script';

const isShell = (path: string, text: string): boolean =>
  BUILD_FILE.test(path) || path.endsWith('.sh') || /^#!.*\b(?:ba|z)?sh\b/.test(text);

/** What a command line runs or loads, as opposed to the files that it only reads, such as grep's. */
function invoked(line: string): string[] {
  return line.split(/[;&|\n()`]+/).flatMap((command) => {
    const words = command.split(/[\s"']+/).flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
    const loaded = words.filter((_, at) => LOADS_NEXT.test(words[at - 1] ?? ''));
    const [program = '', ...rest] = words.filter((word) => word && !word.startsWith('-') && !loaded.includes(word));
    const chain = [program.replace(/^@/, ''), ...rest];
    const at = chain.findIndex((word) => !PREFIX.test(word) && !INTERPRETER.test(posix.basename(word)));
    const script = chain[at] ?? '';
    return [...loaded, words.includes('-m') ? `${script.replaceAll('.', '/')}.py` : script];
  });
}

/**
 * The base's scripts that these commands run, directly or through package scripts, a Makefile and shell scripts,
 * and the set-up files that its runner configuration names. The product's own programs are left out.
 */
export async function namedScripts(commands: string[], base: BaseTree): Promise<Set<string>> {
  const manifest = base.files.has('package.json') ? readManifest('package.json', await base.read('package.json')) : {};
  const scripts = Object.entries(valueAt(manifest, 'scripts') ?? {});
  const bins = valueAt(manifest, 'bin') ?? {};
  const shipped = [valueAt(manifest, 'main'), ...(typeof bins === 'string' ? [bins] : Object.values(bins))];
  const isProduct = (path: string): boolean =>
    isInSourceFolder(path) || shipped.some((entry) => posix.normalize(String(entry)) === path);
  const found = new Set<string>();
  const seen = new Set<string>();

  /** A step's own word makes any script a check. Further down, a script may as well be what is being checked. */
  function isCheck(path: string, text: string, caller: Caller): boolean {
    if (CHECKER.test(path) || BUILD_FILE.test(path)) return true;
    if (isProduct(path)) return false;
    return caller === 'step' || (isShell(path, text) && (caller === 'package' || STARTS_RUNNER.test(text)));
  }

  async function visit(path: string, caller: Caller): Promise<void> {
    if (!base.files.has(path)) {
      // A check that the base lacks would be the maker's own word, and a new makefile is read in place of the base's.
      const isNewCheck = caller === 'step' && CHECKER.test(path) && !isTestFile(path) && !isProduct(path);
      if (isNewCheck || BUILD_FILE.test(path)) found.add(path);
      return;
    }
    const text = await base.read(path);
    if (!isCheck(path, text, caller)) return;
    found.add(path);
    if (isShell(path, text)) await follow(text, 'script');
  }

  async function follow(line: string, caller: Caller): Promise<void> {
    if (seen.has(line)) return;
    seen.add(line);
    const words = new Set(line.split(/[\s;&|()"'@]+/));
    const folders = ['.', ...[...line.matchAll(/(?:\bcd|-C) +([\w./-]+)/g)].map(([, folder = '']) => folder)];
    const implied = Object.entries(READS).flatMap(([program, files]) => (words.has(program) ? files : []));
    for (const name of [...invoked(line), ...implied]) {
      for (const folder of folders) await visit(posix.join(folder, name), caller);
    }
    if (!['npm', 'pnpm', 'yarn', 'bun', '--run'].some((manager) => words.has(manager))) return;
    for (const [name, script] of scripts) {
      if (words.has(name) || words.has(name.replace(/^(?:pre|post)/, ''))) await follow(String(script), 'package');
    }
  }

  for (const command of commands) await follow(command, 'step');
  return new Set([...found, ...(await setUpFiles(base, manifest))]);
}

async function setUpFiles(base: BaseTree, manifest: Table | undefined): Promise<string[]> {
  const configs = new Map([['package.json', JSON.stringify([manifest?.jest, manifest?.mocha])]]);
  for (const path of base.files) if (RUNNER_CONFIG.test(path)) configs.set(path, await base.read(path));
  return [...configs].flatMap(([path, text]) =>
    [...text.matchAll(SETUP_FILES)]
      .flatMap(([, value = '']) => value.replaceAll('<rootDir>', '.').match(/[\w./-]+/g) ?? [])
      .map((name) => posix.join(posix.dirname(path), name))
      .filter((setUp) => base.files.has(setUp)),
  );
}
