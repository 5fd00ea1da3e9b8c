import { posix } from 'node:path';
import { readManifest, valueAt } from './mixed-files';
import { isHarness, isInSourceFolder, isTestFile } from './owned-paths';

export interface BaseTree {
  files: ReadonlySet<string>;
  read(path: string): Promise<string>;
}

const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|run)$/;
const PREFIX = /^(?:\w+=.*|env|exec|time|timeout|\d+s?|npx|cross-env|c8|nyc|uv|poetry|then|do|if|!)$/;
const LOADS_NEXT = /^(?:-r|--require|--import|--loader|--test-reporter|-c|--config|-f|-p)$/;
const CHECKER = /test|check|verif|valid|smoke|lint|accept|assert|grade|(?:^|[/._-])ci[/._-]/i;
const SETUP_FILES =
  /(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|runner|require)["']?\s*:\s*(\[[^\]]{0,2000}\]|\S{1,300})/g;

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

  async function follow(line: string, direct: boolean): Promise<void> {
    if (seen.has(line)) return;
    seen.add(line);
    const words = new Set(line.split(/[\s;&|()"']+/));
    const folders = ['.', ...[...line.matchAll(/\bcd +([\w./-]+)/g)].map(([, folder = '']) => folder)];
    const implied = [
      ...(words.has('make') ? ['Makefile', 'makefile', 'GNUmakefile'] : []),
      ...(words.has('just') ? ['justfile', 'Justfile'] : []),
    ];
    // A makefile that the claim adds would be read in place of the base's.
    for (const name of implied) for (const folder of folders) found.add(posix.join(folder, name));
    for (const name of [...invoked(line), ...implied]) {
      for (const path of folders.map((folder) => posix.join(folder, name))) {
        // A check that the base lacks would be the maker's own word.
        if (!base.files.has(path) && direct && CHECKER.test(path) && !isTestFile(path) && !isProduct(path))
          found.add(path);
        if (!base.files.has(path)) continue;
        const text = await base.read(path);
        const isShell = implied.includes(name) || path.endsWith('.sh') || /^#!.*\b(?:ba|z)?sh\b/.test(text);
        if (!CHECKER.test(path) && (isProduct(path) || !(direct || isShell))) continue;
        found.add(path);
        if (isShell) await follow(text, false);
      }
    }
    if (!['npm', 'pnpm', 'yarn', 'bun', '--run'].some((manager) => words.has(manager))) return;
    for (const [name, script] of scripts) {
      if (words.has(name) || words.has(name.replace(/^(?:pre|post)/, ''))) await follow(String(script), false);
    }
  }

  for (const command of commands) await follow(command, true);
  for (const path of base.files) {
    if (path !== 'package.json' && !(isHarness(path) && /(?:^|\/)(?:jest|vite|vitest|\.mocharc)\.[^/]+$/.test(path)))
      continue;
    const text = path === 'package.json' ? JSON.stringify([manifest?.jest, manifest?.mocha]) : await base.read(path);
    for (const [, value = ''] of text.matchAll(SETUP_FILES)) {
      const names = value.replaceAll('<rootDir>', '.').match(/[\w./-]+/g) ?? [];
      const paths = names.map((name) => posix.join(posix.dirname(path), name));
      for (const setup of paths.filter((candidate) => base.files.has(candidate))) found.add(setup);
    }
  }
  return found;
}
