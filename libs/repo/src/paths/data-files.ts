import { posix } from 'node:path';
import { isFrontPage, isProse, isTestPath } from './names';
import type { Usage } from './usage';

/** For each data file that a run was seen to open, the files whose code opened it. */
export type Reads = ReadonlyMap<string, ReadonlySet<string>>;

/** How surely some code uses a data file. */
const SIGN = { none: 0, opens: 1, namesFolder: 2, namesFile: 3, testOpens: 4 };

/** `names` holds every part of a path that the code in question has in quotes. */
function namingOf(path: string, { layout }: Usage, names: ReadonlySet<string>): number {
  if (names.has(posix.basename(path))) return SIGN.namesFile;
  // Code names a folder of code in order to import from it.
  for (let folder = posix.dirname(path); !layout.codeFolders.has(folder); folder = posix.dirname(folder)) {
    if (names.has(posix.basename(folder))) return SIGN.namesFolder;
  }
  return SIGN.none;
}

/** How surely the base's tests use a data file. A claim's own tests bind nobody. */
function useByTests(path: string, base: Usage, reads: Reads): number {
  if ([...(reads.get(path) ?? [])].some((file) => base.testSide.has(file))) return SIGN.testOpens;
  const names = base.layout.namesIn(base.testSide);
  return namingOf(path, base, names) || (names.has(posix.parse(path).name) ? SIGN.opens : SIGN.none);
}

export const isTestData = (path: string, base: Usage, reads: Reads): boolean =>
  useByTests(path, base, reads) > SIGN.none;

/**
 * Whether a data file is used by the product of `usage` and not by the base's tests. The product also opens the
 * fixtures that tests hand it, so a test that names the file or its folder always has a say.
 */
export function isProductData(path: string, usage: Usage, base: Usage, reads: Reads): boolean {
  if (isFrontPage(path)) return false;
  const isOpened = [...(reads.get(path) ?? [])].some((file) => usage.product.has(file));
  const named = namingOf(path, usage, usage.layout.namesIn(usage.product));
  // A product mentions folders such as `docs` and `fixtures` for other reasons than to read them.
  if (named < SIGN.namesFile && (isTestPath(path) || (isProse(path) && !isOpened))) return false;
  const byProduct = Math.max(named, isOpened ? SIGN.opens : SIGN.none);
  return byProduct > SIGN.none && useByTests(path, base, reads) < Math.min(byProduct, SIGN.namesFolder);
}
