import { posix } from 'node:path';
import { isCode, isTestPath } from './names';

/** One place where a file loads another. */
interface Names {
  /** Paths without their extension, as far as the statement spells them out. */
  names: string[];
  /** The names start at the repository's root. Otherwise a search path or an alias supplies their start. */
  exact: boolean;
}

type Syntax = [files: RegExp, statement: RegExp, names: (groups: string[], importer: string) => Names];

const INDEX = /(?:^|\/)(?:index|__init__|mod)$/;

/** What importers call a file. Go imports a folder. */
export const moduleOf = (path: string): string =>
  path.endsWith('.go') ? posix.dirname(path) : (isCode(path) ? path.replace(/\.\w+$/, '') : path).replace(INDEX, '');

const beside = (importer: string, ...names: string[]): Names => ({
  names: names.map((name) => moduleOf(posix.join(posix.dirname(importer), name).replace(/\/$/, ''))),
  exact: true,
});
const searched = (...names: string[]): Names => ({ names: names.map(moduleOf), exact: false });
const byPath = ([name = '']: string[], importer: string): Names =>
  name.startsWith('.') ? beside(importer, name) : searched(name.replace(/^(?:@[\w-]*\/|~\/|#\/?|\$\w+\/)/, ''));

/** Loading `a/b/c` loads `a` and `a/b` first. */
const withParents = (name: string): string[] => name.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));

function python([dots = '', from = '', listed = '']: string[], importer: string): Names {
  const members = listed.replace(/#.*|\bas \w+/g, '').match(/[\w.]+/g) ?? [''];
  const names = members.flatMap((member) => withParents(posix.join(...`${from}.${member}`.split('.'))));
  return dots ? beside(importer, ...names.map((name) => '../'.repeat(dots.length - 1) + name)) : searched(...names);
}

const SYNTAXES: Syntax[] = [
  [/\.(?:[cm]?[jt]sx?|vue|svelte)$/, /\b(?:from ?|import ?\(?|require\()\s{0,40}['"]([^'"\n]{1,300})['"]/g, byPath],
  [/\.py$/, /(?:\bfrom (\.{0,20})([\w.]{0,300}) )?\bimport (\([^()]{1,4000}\)|.{1,300})/g, python],
  [/\.rs$/, /\bmod (\w+);/g, ([name = ''], file) => beside(file, name, `${posix.parse(file).name}/${name}`)],
  [
    /\.rs$/,
    /\b\w{1,80}::((?:\w{1,80}::){0,20})(\w+|\{[^;]{1,2000})/g,
    ([path = '', members = '']) =>
      searched(...(members.match(/\w+/g) ?? []).flatMap((name) => withParents(path.replaceAll('::', '/') + name))),
  ],
  // A module's own name comes first, and has up to four parts.
  [
    /\.go$/,
    /(?<=^import |^\t)(?:[\w.]+ )?"([\w./-]{1,300})"$/gm,
    ([name = '']) => searched(...[1, 2, 3, 4].map((parts) => name.split('/').slice(parts).join('/')).filter(Boolean)),
  ],
  [
    /\.(?:java|kt)$/,
    /\bimport (?:static )?([\w.]{1,300})/g,
    ([name = '']) => searched(...withParents(name.replaceAll('.', '/'))),
  ],
  [/\.rb$/, /\brequire_relative[ (]['"]([^'"\n]{1,300})/g, ([name = ''], file) => beside(file, name)],
  [/\.(?:rb|php)$/, /\b(?:require|include)(?:_once)?[ (][^'"\n]{0,40}['"]\/?([^'"\n]{1,300})/g, byPath],
  [/\.[ch](?:c|h|pp)?$/, /# ?include ["<]([^">\n]{1,300})/g, byPath],
  [/\.sh$/, /(?<!\S)(?:source|\.) "?(?:\S{0,80}[)}]"?\/)?([$\w./-]{1,300})/g, byPath],
];

/** Finds files by the names that importers use. */
export class Modules {
  private readonly byName = new Map<string, string[]>();

  constructor(paths: string[]) {
    // Go compiles a package's tests into no other package.
    for (const path of paths.filter((each) => !each.endsWith('_test.go'))) {
      const parts = moduleOf(path).split('/');
      // An alias such as `@shop/cart/tests/grading` leaves out the `src` of its package.
      const endings = [parts, parts.filter((part) => part !== 'src')].flatMap((each) =>
        each.map((_, at) => each.slice(at).join('/')),
      );
      for (const name of new Set(endings)) if (!this.byName.get(name)?.push(path)) this.byName.set(name, [path]);
    }
  }

  /** The files that `text` may load, by every statement that looks like an import. */
  importedBy(importer: string, text: string): string[] {
    const statements = SYNTAXES.filter(([files]) => files.test(importer)).flatMap(([, statement, names]) =>
      [...text.matchAll(statement)].map((match) => names(match.slice(1), importer)),
    );
    const found = statements.flatMap(({ names, exact }) => names.flatMap((name) => this.find(importer, name, exact)));
    return [...new Set(found)].filter((path) => path !== importer);
  }

  private find(importer: string, name: string, exact: boolean): string[] {
    const paths = this.byName.get(name === '.' ? '' : name) ?? [];
    if (exact) return paths.filter((path) => moduleOf(path) === (name === '.' ? '' : name));
    // The product's `import utils` does not mean `tests/utils.py`.
    const mayMeanTests = isTestPath(importer) || isTestPath(`${name}/`) || isTestPath(`${name}.py`);
    return mayMeanTests ? paths : paths.filter((path) => !isTestPath(path));
  }
}

/** `starts`, and all that `next` leads to from them. */
export function reach(starts: Iterable<string>, next: (path: string) => string[]): Set<string> {
  const reached = new Set(starts);
  for (const path of reached) for (const other of next(path)) reached.add(other);
  return reached;
}
