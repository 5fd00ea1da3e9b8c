import { Modules, possibleImports, reach, type Texts } from './imports';
import { isHarness, isPlainProduct, isTestFile, mayServeTests } from './owned-paths';
import type { IsOwnTest } from './own-tests';

/** The files in places such as `src/testing` that tests of other things import, and the product does not. */
export function helpersAmongProduct(code: Texts, isOwnTest: IsOwnTest): string[] {
  const paths = [...code.keys()];
  const modules = new Modules(paths.filter(mayServeTests));
  const importsOf = (path: string): string[] => possibleImports(path, code.get(path) ?? '', modules);
  const tests = paths.filter((path) => isTestFile(path) || isHarness(path));
  const byTests = reach(
    tests.flatMap((test) => importsOf(test).filter((path) => !isOwnTest(test, path))),
    importsOf,
  );
  if (byTests.size === 0) return [];
  const byProduct = reach(paths.filter(isPlainProduct).flatMap(importsOf), importsOf);
  return [...byTests].filter((path) => !byProduct.has(path));
}
