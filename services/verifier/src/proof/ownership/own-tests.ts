import { posix } from 'node:path';
import { isWithin } from '@countersign/repo/paths/is-within';
import { moduleOf, Modules, possibleImports, type Texts } from './imports';
import { isPlainProduct } from './owned-paths';

export type IsOwnTest = (test: string, path: string) => boolean;

const nameOf = (path: string): string => posix.basename(moduleOf(path));

/**
 * Tells whether a test is about a file, as `test_rates.py` and `rates.spec.ts` are about `rates`. One that could be
 * about something else, a namesake or other code that it imports, may take its expected values from that file.
 */
export function ownTestsIn(code: Texts): IsOwnTest {
  const product = [...code.keys()].filter(isPlainProduct);
  const [names, modules] = [new Set(product.map(nameOf)), new Modules(product)];
  return (test, path) => {
    const name = nameOf(path);
    const isNamedForIt = [`test_${name}`, `${name}_test`, `${name}.test`, `${name}.spec`].includes(
      posix.parse(test).name,
    );
    const isItsPackage = (other: string): boolean => other.endsWith('/__init__.py') && isWithin(path, moduleOf(other));
    const importsNoOther = (): boolean =>
      possibleImports(test, code.get(test) ?? '', modules).every((other) => other === path || isItsPackage(other));
    return isNamedForIt && (isPlainProduct(path) || !names.has(name)) && importsNoOther();
  };
}
