import { posix } from 'node:path';
import { isTestPath } from '@countersign/gates/paths';
import { Source } from '@countersign/gates/source/source';
import { testCases } from '@countersign/gates/tests/test-cases';
import { canImport, importsIn, moduleOf, Modules } from './imports';
import { isHarness, isOnlyForTests, isTestFile, isTooling } from './owned-paths';
import { splitRustTests } from './rust-tests';

/** Text by path. */
type Texts = ReadonlyMap<string, string>;

/**
 * What a file is that has the name or the folder of a test, and that the product imports.
 * A `shared` one is used by tests of other things as well, so it may hold their assertions or expected values.
 */
export type Use = 'product' | 'shared';

const looksLikeTest = (path: string): boolean => isTestFile(path) || isTestPath(path) || isHarness(path);
const isPlainProduct = (path: string): boolean => !looksLikeTest(path) && !isTooling(path);

/** Rust keeps a file's tests inside it. */
const partsOf = (path: string, text: string): { code: string; tests: string } =>
  path.endsWith('.rs') ? splitRustTests(text) : { code: text, tests: '' };

export const couldBeProduct = (path: string, text: string): boolean =>
  !isOnlyForTests(path) && !isHarness(path) && testCases(new Source(path, partsOf(path, text).code)).length === 0;

/** Whether `test` is named for the file, as `test_rates.py` and `rates.spec.ts` are for `rates`. */
export function isOwnTest(test: string, path: string): boolean {
  const [name, stem] = [posix.basename(moduleOf(path)), posix.parse(test).name];
  return [`test_${name}`, `${name}_test`, `${name}.test`, `${name}.spec`].includes(stem);
}

/** Those of `modules` that a file surely imports: in code, and by a name that could not be another file's. */
function sureImports(path: string, text: string, modules: Modules): string[] {
  const found = (code: string): { offset: number; paths: string[] }[] =>
    importsIn(path, code).flatMap(({ offset, names, exact }) => {
      const telling = names.filter((name) => exact || looksLikeTest(`${name}/`) || looksLikeTest(`${name}.py`));
      const paths = telling.flatMap((name) => modules.find(name, exact));
      return paths.length > 0 ? { offset, paths } : [];
    });
  // Telling code from comments takes the longest, and few files get this far.
  if (found(text).length === 0) return [];
  const { uncommented, code } = new Source(path, partsOf(path, text).code);
  return found(uncommented).flatMap(({ offset, paths }) => (path.endsWith('.go') || code[offset] !== '"' ? paths : []));
}

const possibleImports = (path: string, text: string, modules: Modules): string[] =>
  importsIn(path, text).flatMap(({ names, exact }) => names.flatMap((name) => modules.find(name, exact)));

/** All that `next` leads to from `starts`. */
function reach(starts: string[], next: (path: string) => string[]): Set<string> {
  const reached = new Set(starts);
  for (const path of reached) for (const other of next(path)) reached.add(other);
  return reached;
}

/** Those of `candidates` that the code in `roots` imports, directly or through others of them. */
function importedFrom(roots: string[], candidates: string[], texts: Texts): Set<string> {
  const modules = new Modules(candidates);
  const textOf = (path: string): string => texts.get(path) ?? '';
  const next = (path: string): string[] =>
    sureImports(path, textOf(path), modules).filter((other) => couldBeProduct(other, textOf(other)));
  return reach(roots.flatMap(next), next);
}

/** Python finds a module in any folder on its path, and a test's own folder comes first. */
const nameToShadow = (path: string): string =>
  path.endsWith('.go') ? path : path.endsWith('.py') ? posix.basename(moduleOf(path)) : moduleOf(path);

/**
 * Finds product code among the tests, as in `django/test` or `src/fixtures/league.ts`. `code` is the base's, and
 * `claimed` holds the changed files. Only the base speaks for its own files, so a claim cannot make a helper its own
 * by importing it.
 */
export function productAmongTests(base: ReadonlySet<string>, code: Texts, claimed: Texts): Map<string, Use> {
  const old = importedFrom([...code.keys()].filter(isPlainProduct), [...base].filter(looksLikeTest), code);
  const added = importedFrom(
    [...claimed.keys()].filter((path) => isPlainProduct(path) || old.has(path)),
    [...claimed.keys()].filter((path) => !base.has(path) && looksLikeTest(path)),
    claimed,
  );
  const imported = [...old, ...added];
  if (imported.length === 0) return new Map();

  const modules = new Modules(imported);
  const usedByTests = [...code].flatMap(([path, text]) => {
    const tests = looksLikeTest(path) && !old.has(path) ? text : partsOf(path, text).tests;
    return possibleImports(path, tests, modules).filter((other) => other !== path && !isOwnTest(path, other));
  });
  const shared = reach(usedByTests, (path) => possibleImports(path, code.get(path) ?? '', modules));
  const taken = new Set([...base].map(nameToShadow));
  // A test reads data without importing it, and may load a new file in place of the one that it means.
  const isShared = (path: string): boolean =>
    shared.has(path) || !canImport(path) || (added.has(path) && taken.has(nameToShadow(path)));
  return new Map(imported.map((path) => [path, isShared(path) ? 'shared' : 'product']));
}
