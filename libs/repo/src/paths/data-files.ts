import { posix } from 'node:path';
import { isWithin } from './is-within';
import { isProse, isTestPath } from './names';
import type { Usage } from './usage';

/** For each data file that a run was seen to open, the files whose code opened it. */
export type Reads = ReadonlyMap<string, ReadonlySet<string>>;

/** How surely some code uses a data file. A test that is seen to read it outranks all else. */
const SIGN = { none: 0, opens: 1, namesFolder: 2, namesFile: 3, testOpens: 4 };

/** Whether one of the files has `name` as a whole part of a path in quotes. */
export function isNamedIn(texts: string[], name: string): boolean {
  const escaped = name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const inQuotes = new RegExp(`(?:["'\`]|go:embed )(?:[\\w.<>@~\${}/-]{0,200}/)?${escaped}(?:["'\`/]|$)`, 'm');
  return texts.some((text) => text.includes(name) && inQuotes.test(text));
}

/** The names of the folders around a data file, up to the first that has code in it. */
function dataFolders(path: string, { layout }: Usage): string[] {
  const names = [];
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    if (layout.code.some((file) => isWithin(file, folder) && !file.endsWith('__init__.py'))) break;
    names.push(posix.basename(folder));
  }
  return names;
}

function namingOf(path: string, usage: Usage, files: string[]): number {
  const texts = files.map((file) => usage.layout.textOf(file));
  if (isNamedIn(texts, posix.basename(path))) return SIGN.namesFile;
  return dataFolders(path, usage).some((name) => isNamedIn(texts, name)) ? SIGN.namesFolder : SIGN.none;
}

/** How surely the base's tests use a data file. A claim's own tests bind nobody. */
function useByTests(path: string, base: Usage, reads: Reads): number {
  const isTestSide = (file: string): boolean =>
    !base.product.has(file) && (base.tests.has(file) || base.reached.has(file) || isTestPath(file));
  const testSide = [...base.layout.texts.keys()].filter(isTestSide);
  if (testSide.some((file) => reads.get(path)?.has(file))) return SIGN.testOpens;
  const texts = testSide.map((file) => base.layout.textOf(file));
  return namingOf(path, base, testSide) || (isNamedIn(texts, posix.parse(path).name) ? SIGN.opens : SIGN.none);
}

export const isTestData = (path: string, base: Usage, reads: Reads): boolean =>
  useByTests(path, base, reads) > SIGN.none;

/**
 * Whether a data file is used by the product of `usage` and not by the base's tests. The product also opens the
 * fixtures that tests hand it, so who names the file counts for more than that.
 */
export function isProductData(path: string, usage: Usage, base: Usage, reads: Reads): boolean {
  const isOpened = [...(reads.get(path) ?? [])].some((file) => usage.product.has(file));
  const named = namingOf(path, usage, [...usage.product]);
  // A product mentions folders such as `docs` and `fixtures` for other reasons than to read them.
  if (named < SIGN.namesFile && (isTestPath(path) || (isProse(path) && !isOpened))) return false;
  const byProduct = Math.max(named, isOpened ? SIGN.opens : SIGN.none);
  return byProduct > SIGN.none && byProduct > useByTests(path, base, reads);
}
