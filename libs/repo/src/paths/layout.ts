import { posix } from 'node:path';
import { splitRustTests } from '../syntax/rust-tests';
import { foldersOf } from './differences';
import { Modules } from './imports';
import { isCode, isManifest, isVendored, type ToolRole, toolRoleOf } from './names';

/** Whether a Layout has a use for the text of this file. Those without an extension may be scripts. */
export const isWorthReading = (path: string): boolean =>
  !isVendored(path) && (isCode(path) || !posix.extname(path) || ['settings', 'build'].includes(toolRoleOf(path) ?? ''));

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

const QUOTED_PATH = /(?<=["'`]|go:embed )[\p{L}\p{N}_.<>@~${}*/ -]{1,300}(?=["'`]|$)/gmu;

/** The names of files and folders that a text has in quotes. */
const quotedNames = (text: string): string[] => (text.match(QUOTED_PATH) ?? []).flatMap((path) => path.split('/'));

/** One that is absent or malformed says nothing, and is left for npm to complain of. */
function readPackage(text: string): Record<string, unknown> {
  try {
    return { main: 'index.js', ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** One version of a repository as it can be read, without running anything: its files, and which code loads which. */
export class Layout {
  readonly code: string[];
  readonly folders: Set<string>;
  /** The folders that have code in or under them. */
  readonly codeFolders: Set<string>;
  /** Each package.json by its folder. */
  readonly packages: [folder: string, manifest: Record<string, unknown>][];
  private readonly modules: Modules;
  private settingsNames?: Set<string>;
  private testModules?: Set<string>;
  private readonly roots: Set<string>;
  private readonly imports = new Map<string, string[]>();
  private readonly names = new WeakMap<ReadonlySet<string>, Set<string>>();

  /** `texts` holds the files that are worth reading, but for any that are too large. */
  constructor(
    readonly files: ReadonlySet<string>,
    readonly texts: ReadonlyMap<string, string>,
  ) {
    this.code = [...files].filter((path) => this.isCode(path) && !isVendored(path) && !this.toolRoleOf(path));
    this.modules = new Modules(this.code);
    this.roots = new Set(
      [...files].filter((path) => isManifest(path) && this.toolRoleOf(path)).map((path) => posix.dirname(path)),
    );
    this.folders = foldersOf(files);
    this.codeFolders = foldersOf(this.code.filter((path) => !path.endsWith('__init__.py')));
    this.packages = [...this.roots].map((folder) => [
      folder,
      readPackage(this.textOf(posix.join(folder, 'package.json'))),
    ]);
  }

  isCode(path: string): boolean {
    return isCode(path) || this.textOf(path).startsWith('#!');
  }

  isShell(path: string): boolean {
    return this.files.has(path) && (/\.(?:ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(this.textOf(path)));
  }

  /** Tools look for their settings at the root of a package, so code of such a name among other code is only code. */
  toolRoleOf(path: string): ToolRole | undefined {
    const role = toolRoleOf(path);
    const isAmongCode = /(?:^|\/)src\//.test(path) || this.files.has(posix.join(posix.dirname(path), '__init__.py'));
    const isOtherSetup = path.endsWith('/setup.py') && !/\bsetuptools|\bdistutils/.test(this.textOf(path));
    return role !== 'harness' && isCode(path) && path.includes('/') && (isAmongCode || isOtherSetup) ? undefined : role;
  }

  /** The names of the files that the settings of JavaScript's runners mention, such as those that they load first. */
  get namedBySettings(): Set<string> {
    const isOfRunner = (path: string): boolean =>
      /(?:^|\/)(?:(?:jest|vite|vitest|ava)\.config|\.mocharc)[\w.]*$/.test(path);
    return (this.settingsNames ??= new Set(
      [
        ...[...this.texts].filter(([path]) => isOfRunner(path)).map(([, text]) => text),
        ...this.packages.map(([, { jest, mocha, ava }]) => JSON.stringify([jest, mocha, ava])),
      ].flatMap(quotedNames),
    ));
  }

  /** The files that Rust compiles only for tests, through `#[cfg(test)] mod name;`. */
  get rustTestModules(): Set<string> {
    const declaring = (path: string): boolean => path.endsWith('.rs') && this.textOf(path).includes('cfg(test)');
    const modulesOf = (path: string): string[] =>
      this.modules.importedBy(path, (splitRustTests(this.textOf(path)).tests.match(/\bmod \w+;/g) ?? []).join('\n'));
    return (this.testModules ??= new Set(this.code.filter(declaring).flatMap(modulesOf)));
  }

  textOf(path: string): string {
    return this.texts.get(path) ?? '';
  }

  /** Without the tests that Rust keeps inside it. */
  codeOf(path: string): string {
    const text = this.textOf(path);
    return path.endsWith('.rs') && text.includes('test') ? splitRustTests(text).code : text;
  }

  importsOf(path: string): string[] {
    const found = this.imports.get(path) ?? this.modules.importedBy(path, this.codeOf(path));
    this.imports.set(path, found);
    return found;
  }

  /** The root of the package that a file belongs to. */
  packageOf(path: string): string {
    let folder = posix.dirname(path);
    while (folder !== '.' && !this.roots.has(folder)) folder = posix.dirname(folder);
    return folder;
  }

  /** The top folder of its package that holds a file, or the package's root for a file that lies there. */
  areaOf(path: string): string {
    const root = this.packageOf(path);
    const [first = '', ...rest] = (root === '.' ? path : path.slice(root.length + 1)).split('/');
    return rest.length > 0 ? posix.join(root, first) : root;
  }

  /** The names of files and folders that any of these files has in quotes. */
  namesIn(files: ReadonlySet<string>): Set<string> {
    const names = this.names.get(files) ?? new Set([...files].flatMap((path) => quotedNames(this.codeOf(path))));
    this.names.set(files, names);
    return names;
  }

  /** The files that packages declare as their way in. */
  entryPoints(): string[] {
    return this.packages.flatMap(([folder, { main, module, bin, exports }]) =>
      textsIn([main, module, bin, exports])
        .flatMap((name) => [posix.join(folder, name), posix.join(folder, `${name}.js`)])
        .filter((path) => this.files.has(path) && this.isCode(path)),
    );
  }
}
