import type { ChangedFile } from '@countersign/gates/changed-file';
import { readEntries, type Tree } from '@countersign/git/trees';
import { MiB } from '../../settings';
import { canImport } from './imports';
import { hasOnlyTestName, isTestFile } from './owned-paths';
import { couldBeProduct, isOwnTest, productAmongTests, type Use } from './product-among-tests';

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

const ASSERTS = /\b(?:assert|expect|describe|unittest|pytest)/;

/** Which files only look like tests. The base's code is read only for a claim that changes a file which might. */
export async function findUses(mirror: string, base: Tree, changes: ChangedFile[]): Promise<Map<string, Use>> {
  const versions = changes.flatMap(({ path, old_path = path, before, after }) => [
    ...(base.has(old_path) ? [{ path: old_path, text: before }] : []),
    ...(base.has(path) ? [] : [{ path, text: after }]),
  ]);
  const doubtful = versions.filter(({ path, text }) => isTestFile(path) && couldBeProduct(path, text));
  if (doubtful.length === 0) return new Map();

  const paths = [...base.keys()];
  const claimed = new Map(changes.filter(({ status }) => status !== 'deleted').map(({ path, after }) => [path, after]));
  const uses = productAmongTests(new Set(paths), await readCode(mirror, base), claimed);
  // Nothing need import a program such as `speed-test.js`, but a test of its own shows what it is.
  for (const { path, text } of doubtful) {
    const isTested = hasOnlyTestName(path) && !ASSERTS.test(text) && paths.some((test) => isOwnTest(test, path));
    if (isTested) uses.set(path, 'product');
  }
  return uses;
}
