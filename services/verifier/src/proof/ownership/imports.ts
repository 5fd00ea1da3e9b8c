import { posix } from 'node:path';

/** Text by path. */
export type Texts = ReadonlyMap<string, string>;

/** One place where a file loads another. */
export interface Import {
  offset: number;
  /** Paths without their extension, as far as the statement spells them out. */
  names: string[];
  /** The names start at the repository's root. Otherwise a search path or an alias supplies their start. */
  exact: boolean;
}

type Names = Omit<Import, 'offset'>;
type Syntax = [files: RegExp, statement: RegExp, names: (groups: string[], importer: string) => Names];

const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rs|go|java|kt|rb|php|sh|[ch](?:c|h|pp)?)$/;
const INDEX = /(?:^|\/)(?:index|__init__|mod)$/;

/** What importers call a file. Go imports a folder. */
export const moduleOf = (path: string): string =>
  path.endsWith('.go') ? posix.dirname(path) : path.replace(CODE, '').replace(INDEX, '');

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

export const canImport = (path: string): boolean => CODE.test(path);

/** Every statement that looks like an import, also in a comment or a string. */
export const importsIn = (path: string, text: string): Import[] =>
  SYNTAXES.filter(([files]) => files.test(path)).flatMap(([, statement, names]) =>
    [...text.matchAll(statement)].map((match) => ({ offset: match.index, ...names(match.slice(1), path) })),
  );

/** Finds files by the names that importers use. */
export class Modules {
  private readonly byName = new Map<string, string[]>();

  constructor(paths: string[]) {
    for (const path of paths) {
      const parts = moduleOf(path).split('/');
      // An alias such as `@shop/cart/tests/grading` leaves out the `src` of its package.
      const endings = [parts, parts.filter((part) => part !== 'src')].flatMap((each) =>
        each.map((_, at) => each.slice(at).join('/')),
      );
      for (const name of new Set(endings)) if (!this.byName.get(name)?.push(path)) this.byName.set(name, [path]);
    }
  }

  find(name: string, exact: boolean): string[] {
    return (this.byName.get(name) ?? []).filter((path) => !exact || moduleOf(path) === name);
  }
}

export const possibleImports = (path: string, text: string, modules: Modules): string[] =>
  importsIn(path, text).flatMap(({ names, exact }) => names.flatMap((name) => modules.find(name, exact)));

/** All that `next` leads to from `starts`. */
export function reach(starts: string[], next: (path: string) => string[]): Set<string> {
  const reached = new Set(starts);
  for (const path of reached) for (const other of next(path)) reached.add(other);
  return reached;
}
