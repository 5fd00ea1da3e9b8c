import { posix } from 'node:path';
import { splitRustTests } from '../syntax/rust-tests';
import { Modules } from './imports';
import { isCode, isManifest, isVendored, toolRoleOf } from './names';

/** Whether a Layout has a use for the text of this file. Those without an extension may be scripts. */
export const isWorthReading = (path: string): boolean =>
  !isVendored(path) && (isCode(path) || !posix.extname(path) || ['settings', 'build'].includes(toolRoleOf(path) ?? ''));

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** One version of a repository as it can be read, without running anything: its files, and which code loads which. */
export class Layout {
  readonly code: string[];
  private readonly modules: Modules;
  private readonly roots: Set<string>;
  private readonly imports = new Map<string, string[]>();

  /** `texts` holds the files that are worth reading, but for any that are too large. */
  constructor(
    readonly files: ReadonlySet<string>,
    readonly texts: ReadonlyMap<string, string>,
  ) {
    this.code = [...files].filter((path) => this.isCode(path) && !isVendored(path) && !toolRoleOf(path));
    this.modules = new Modules(this.code);
    this.roots = new Set([...files].filter(isManifest).map((path) => posix.dirname(path)));
  }

  isCode(path: string): boolean {
    return isCode(path) || this.textOf(path).startsWith('#!');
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

  /** Each package.json by its folder. A malformed one is left for npm to complain of. */
  packages(): [folder: string, manifest: Record<string, unknown>][] {
    return [...this.roots].flatMap((folder) => {
      try {
        return [[folder, { ...JSON.parse(this.textOf(posix.join(folder, 'package.json'))) }]];
      } catch {
        return [];
      }
    });
  }

  /** The files that packages declare as their way in. */
  entryPoints(): string[] {
    return this.packages().flatMap(([folder, { main = 'index.js', module, bin, exports }]) =>
      textsIn([main, module, bin, exports])
        .flatMap((name) => [posix.join(folder, name), posix.join(folder, `${name}.js`)])
        .filter((path) => this.files.has(path) && this.isCode(path)),
    );
  }
}
