import { posix } from 'node:path';
import { isProductData, type Reads } from './data-files';
import type { Layout } from './layout';
import type { NamedFiles } from './named-files';
import { isInTestFolder, isTestPath, type ToolRole } from './names';
import type { Usage } from './usage';

/** `inspected` is what a command only looks at, and `script` is what one runs. */
export type Role = 'code' | 'inspected' | 'test' | 'script' | 'protected' | 'doubt' | ToolRole;

/** What is known of one file. */
export interface Signs {
  /** The base's if it has the file, and else the claim's. */
  usage: Usage;
  base: Usage;
  reads: Reads;
  named: NamedFiles;
  declaresTests: boolean;
  /** A runner reported tests in the step. */
  hasRunner: boolean;
}

const CHECKER = /check|verif|valid|smoke|lint|accept|assert|grade/i;
const C_PROGRAM = /^\s*(?:int\s+)?(?:\w+\s+)?main\s*\(/m;

/** A step may run the product itself, and a script that checks it. */
function isScript(path: string, { usage, named }: Signs): boolean {
  const { layout, product, reached, subjects } = usage;
  if (!named.run.has(path) || subjects.has(path)) return false;
  if (CHECKER.test(posix.basename(path))) return true;
  const isInProductFolder = product.has(path) && layout.areaOf(path) !== layout.packageOf(path);
  // With no other product for it to check, it is what is checked: by its output, or by the script that sources it.
  const others = layout.code.filter((other) => other !== path);
  const isAllThereIs =
    others.length === 0
      ? named.checksOutput && !layout.isShell(path)
      : others.every((other) => layout.isShell(other) && layout.importsOf(other).includes(path));
  return !(isInProductFolder || isAllThereIs || (product.has(path) && reached.has(path)));
}

/** In C a test is a program, of which ctest reports no source. The product's own lies among its other code. */
function isTestProgram(path: string, layout: Layout, hasRunner: boolean): boolean {
  const isProgram = (file: string): boolean => /\.c(?:c|pp|xx)?$/.test(file) && C_PROGRAM.test(layout.textOf(file));
  if (!isProgram(path)) return false;
  const libraries = layout.code.filter((file) => /\.[ch]\w*$/.test(file) && !isProgram(file));
  const isBesideOne = libraries.some((file) => posix.dirname(file) === posix.dirname(path));
  const isTheProduct =
    posix.parse(path).name === 'main' || (!hasRunner && posix.basename(layout.areaOf(path)) === 'src');
  return libraries.length > 0 && !(isBesideOne && isTheProduct);
}

/** CMake's tests may run the product's own program too, so the name must also say that it is a test. */
function isDeclaredTest(path: string, { texts }: Layout): boolean {
  const { name } = posix.parse(path);
  if (!/^test|tests?$/i.test(name)) return false;
  const lists = [...texts].flatMap(([file, text]) => (file.endsWith('CMakeLists.txt') ? text : []));
  const declarations = lists.join('\n').match(/^\s*add_test\s*\([^)]*/gim) ?? [];
  return declarations.some((each) => each.split(/[^\w.-]+/).includes(name));
}

export function roleOfCode(path: string, signs: Signs): Role {
  const { usage, base, declaresTests, hasRunner } = signs;
  const { layout, product, reached, subjects } = usage;
  if (isScript(path, signs)) return 'script';
  const isSetUpFile = !reached.has(path) && !subjects.has(path) && layout.namedBySettings.has(posix.basename(path));
  if (isSetUpFile) return 'doubt';
  const mayBeTest = isTestProgram(path, layout, hasRunner);
  if (mayBeTest && isDeclaredTest(path, layout)) return 'test';
  if (product.has(path) && !mayBeTest) {
    const isAmongTests = isTestPath(path) || usage.isBesideTests(path);
    // A test may load a new file in its folder in place of the one that it means.
    const mayShadow = usage !== base && base.isBesideTests(path);
    return mayShadow || (isAmongTests && usage.isSharedWithTests(path)) ? 'doubt' : 'code';
  }
  if (isInTestFolder(path) || (isTestPath(path) && declaresTests)) return 'test';
  return mayBeTest || declaresTests || usage.testSide.has(path) || usage.isBesideTests(path) ? 'doubt' : 'code';
}

export function roleOfData(path: string, { usage, base, reads }: Signs): Role {
  const isAmongProduct = usage.areas.has(usage.layout.areaOf(path));
  if (isInTestFolder(path) && !isAmongProduct) return 'test';
  if (isProductData(path, usage, base, reads)) return isTestPath(path) ? 'doubt' : 'code';
  return isTestPath(path) ? 'test' : 'doubt';
}
