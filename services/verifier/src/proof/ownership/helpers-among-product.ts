import { canImport, Modules, possibleImports, reach, type Texts } from './imports';
import { isHarness, isPlainProduct, isTestFile, mayServeTests } from './owned-paths';
import type { IsOwnTest } from './own-tests';

const IMPORTS_FRAMEWORK =
  /^(?:import|from) (?:pytest|unittest)\b|(?:from |require\()['"](?:vitest|chai|node:test|@jest\/globals)['"]/m;
const HELPER_NAME = /(?:^|[/._-])(?:helpers?|support|assert(?:s|ions?)?|matchers?|expected)(?:\/|\.\w+$)/;
const CHECKS = /\b(?:assert|expect)|\bEXPECTED/;

/** Whether its name or its text suggests that a file outside the tests serves them. */
export const couldBeHelper = (path: string, text: string): boolean =>
  canImport(path) &&
  !isTestFile(path) &&
  !isHarness(path) &&
  (mayServeTests(path) || IMPORTS_FRAMEWORK.test(text) || (HELPER_NAME.test(path) && CHECKS.test(text)));

/** Those such files that tests of other things import, and the product does not. */
export function helpersAmongProduct(code: Texts, isOwnTest: IsOwnTest): string[] {
  const paths = [...code.keys()];
  const candidates = new Set(paths.filter((path) => couldBeHelper(path, code.get(path) ?? '')));
  const modules = new Modules([...candidates]);
  const importsOf = (path: string): string[] => possibleImports(path, code.get(path) ?? '', modules);
  const tests = paths.filter((path) => isTestFile(path) || isHarness(path));
  const byTests = reach(
    tests.flatMap((test) => importsOf(test).filter((path) => !isOwnTest(test, path))),
    importsOf,
  );
  if (byTests.size === 0) return [];
  const product = paths.filter((path) => isPlainProduct(path) && !candidates.has(path));
  const byProduct = reach(product.flatMap(importsOf), importsOf);
  return [...byTests].filter((path) => !byProduct.has(path));
}
