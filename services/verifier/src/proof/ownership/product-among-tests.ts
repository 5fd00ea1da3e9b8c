import { posix } from 'node:path';
import { Source } from '@countersign/gates/source/source';
import { testCases } from '@countersign/gates/tests/test-cases';
import { canImport, importsIn, moduleOf, Modules, possibleImports, reach, type Texts } from './imports';
import type { IsOwnTest } from './own-tests';
import {
  hasOnlyTestName,
  isHarness,
  isOnlyForTests,
  isPlainProduct,
  isTestCode,
  looksLikeTest,
  testFolderOf,
} from './owned-paths';
import { splitRustTests } from './rust-tests';

/** A `shared` file is within reach of tests of other things as well, so it may hold their assertions or expected values. */
export type ProductUse = 'product' | 'shared';

const ASSERTS = /\b(?:assert|expect|describe|unittest|pytest)/;

/** Rust keeps a file's tests inside it. */
const partsOf = (path: string, text: string): { code: string; tests: string } =>
  path.endsWith('.rs') ? splitRustTests(text) : { code: text, tests: '' };

export const couldBeProduct = (path: string, text: string): boolean =>
  !isOnlyForTests(path) && !isHarness(path) && testCases(new Source(path, partsOf(path, text).code)).length === 0;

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

/** Those of `candidates` that the code in `roots` imports, directly or through others of them. */
function importedFrom(roots: string[], candidates: string[], texts: Texts): Set<string> {
  const modules = new Modules(candidates);
  const textOf = (path: string): string => texts.get(path) ?? '';
  const next = (path: string): string[] =>
    sureImports(path, textOf(path), modules).filter((other) => couldBeProduct(other, textOf(other)));
  return reach(roots.flatMap(next), next);
}

/** Nothing need import a program such as `speed-test.js`, but a test of its own shows what it is. */
function testedPrograms(code: Texts, isOwnTest: IsOwnTest): string[] {
  const tests = [...code.keys()].filter(isTestCode);
  return [...code]
    .filter(([path, text]) => hasOnlyTestName(path) && !ASSERTS.test(text) && couldBeProduct(path, text))
    .flatMap(([path]) => (tests.some((test) => isOwnTest(test, path)) ? path : []));
}

/** Tests use what lies in their folder in ways that no import shows: by a computed name, as a plugin, through the product. */
function suiteFolders(imported: string[], code: Texts, isOwnTest: IsOwnTest): Set<string | undefined> {
  const isForeignTest = (path: string, text: string): boolean =>
    !imported.some((other) => other === path || isOwnTest(path, other)) &&
    (isTestCode(path) || ASSERTS.test(text) || !couldBeProduct(path, text));
  const holdsOne = (folder: string | undefined): boolean =>
    folder !== undefined && [...code].some(([path, text]) => path.startsWith(folder) && isForeignTest(path, text));
  return new Set([...new Set(imported.map(testFolderOf))].filter(holdsOne));
}

/** Where the tests import none of the product, a file that the runner collects would be its only way into their process. */
function testsImportProduct(code: Texts): boolean {
  const product = new Modules([...code.keys()].filter(isPlainProduct));
  return [...code].some(([path, text]) => isTestCode(path) && possibleImports(path, text, product).length > 0);
}

/** Python finds a module in any folder on its path, and a test's own folder comes first. */
const nameToShadow = (path: string): string =>
  path.endsWith('.go') ? path : path.endsWith('.py') ? posix.basename(moduleOf(path)) : moduleOf(path);

/**
 * Finds product code among the tests, as in `django/test`. `code` is the base's, and `claimed` holds the changed files.
 * Only the base speaks for its own files, so a claim cannot make a helper its own by importing it.
 */
export function productAmongTests(
  base: ReadonlySet<string>,
  code: Texts,
  claimed: Texts,
  isOwnTest: IsOwnTest,
): Map<string, ProductUse> {
  const old = importedFrom([...code.keys()].filter(isPlainProduct), [...base].filter(looksLikeTest), code);
  for (const program of testedPrograms(code, isOwnTest)) old.add(program);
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
  const suites = suiteFolders(imported, code, isOwnTest);
  // A test may load a new file in place of the one that it means.
  const intrudes = (path: string): boolean =>
    added.has(path) && (taken.has(nameToShadow(path)) || (isTestCode(path) && !testsImportProduct(code)));
  // A test reads data without importing it.
  const isShared = (path: string): boolean =>
    shared.has(path) || suites.has(testFolderOf(path)) || !canImport(path) || intrudes(path);
  return new Map(imported.map((path) => [path, isShared(path) ? 'shared' : 'product']));
}
