import { isBlob } from '@countersign/repo/git/blob-id';
import type { Tree } from '@countersign/repo/git/trees';
import { isVendored } from '@countersign/repo/paths/names';
import { MiB } from '@countersign/sandbox/settings';
import type { Checkout } from '../workspace/checkouts';

const LARGEST_WATCHED_BYTES = MiB;
const AT_ONCE = 32;

/** The files of `tree`, and those that a step `laid` in, that a run did not leave as they were. */
export async function findRewritten(checkout: Checkout, tree: Tree, laid: Record<string, string>): Promise<string[]> {
  const watched = [...tree].filter(
    ([path, { mode, bytes }]) =>
      !Object.hasOwn(laid, path) && mode.startsWith('100') && bytes <= LARGEST_WATCHED_BYTES && !isVendored(path),
  );
  const paths: string[] = [];
  const queue = watched.values();
  async function work(): Promise<void> {
    for (const [path, entry] of queue) {
      const bytes = await checkout.readBytes(path);
      if (!bytes || !isBlob(bytes, entry)) paths.push(path);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  for (const [path, text] of Object.entries(laid)) {
    if (!(await checkout.readBytes(path))?.equals(Buffer.from(text))) paths.push(path);
  }
  return paths.sort();
}
