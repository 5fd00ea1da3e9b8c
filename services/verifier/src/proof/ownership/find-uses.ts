import type { ChangedFile } from '@countersign/repo/changed-file';
import { readEntries, type Tree } from '@countersign/repo/git/trees';
import { MiB } from '@countersign/sandbox/settings';
import { couldBeHelper, helpersAmongProduct } from './helpers-among-product';
import { canImport } from './imports';
import { ownTestsIn } from './own-tests';
import { isTestFile } from './owned-paths';
import { couldBeProduct, productAmongTests, type ProductUse } from './product-among-tests';

export type Use = ProductUse | 'helper';

/** A larger file is generated. */
const LARGEST_FILE_BYTES = MiB / 2;
const MOST_CODE_BYTES = 128 * MiB;

/** The code that is the repository's own, or none where there is too much to read. */
async function readCode(mirror: string, tree: Tree): Promise<Map<string, string>> {
  const files = [...tree].filter(
    ([path, { bytes }]) => canImport(path) && bytes <= LARGEST_FILE_BYTES && !/\b(?:vendor|node_modules)\//.test(path),
  );
  const entries = files.map(([, entry]) => entry);
  if (entries.reduce((sum, { bytes }) => sum + bytes, 0) > MOST_CODE_BYTES) return new Map();
  const contents = await readEntries(mirror, entries);
  return new Map(files.map(([path], at) => [path, String(contents[at])]));
}

/** What the files are whose names mislead. The base's code is read only for a claim that changes a file which might be one. */
export async function findUses(mirror: string, base: Tree, changes: ChangedFile[]): Promise<Map<string, Use>> {
  const versions = changes.flatMap(({ path, old_path = path, before, after }) => [
    ...(base.has(old_path) ? [{ path: old_path, text: before }] : []),
    ...(base.has(path) ? [] : [{ path, text: after }]),
  ]);
  const mayBeProduct = versions.some(({ path, text }) => isTestFile(path) && couldBeProduct(path, text));
  const mayBeHelper = versions.some(({ path, text }) => base.has(path) && couldBeHelper(path, text));
  if (!mayBeProduct && !mayBeHelper) return new Map();

  const code = await readCode(mirror, base);
  const isOwnTest = ownTestsIn(code);
  const claimed = new Map(changes.filter(({ status }) => status !== 'deleted').map(({ path, after }) => [path, after]));
  return new Map<string, Use>([
    ...(mayBeProduct ? productAmongTests(new Set(base.keys()), code, claimed, isOwnTest) : []),
    ...(mayBeHelper ? helpersAmongProduct(code, isOwnTest) : []).map((path) => [path, 'helper'] as const),
  ]);
}
