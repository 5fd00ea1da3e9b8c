import { hash } from 'node:crypto';
import type { Tree } from '@countersign/repo/git/trees';
import { isVendored } from '@countersign/repo/paths/names';
import { MiB } from '@countersign/sandbox/settings';
import type { Checkout } from '../workspace/checkouts';

const LARGEST_WATCHED_BYTES = MiB;
const AT_ONCE = 32;

const isBlob = (bytes: Buffer, id: string): boolean =>
  hash(id.length === 40 ? 'sha1' : 'sha256', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes])) === id;

/** The files of `tree`, and those that a step `laid` in, that a run did not leave as they were. */
export async function findRewritten(checkout: Checkout, tree: Tree, laid: Record<string, string>): Promise<string[]> {
  const watched = [...tree].filter(
    ([path, { mode, bytes }]) =>
      !Object.hasOwn(laid, path) && mode.startsWith('100') && bytes <= LARGEST_WATCHED_BYTES && !isVendored(path),
  );
  const paths: string[] = [];
  const queue = watched.values();
  async function work(): Promise<void> {
    for (const [path, { id }] of queue) {
      const bytes = await checkout.readBytes(path);
      // An `eol` attribute has git write other line endings than it stores.
      const stored = (): Buffer => Buffer.from(bytes?.toString('latin1').replaceAll('\r\n', '\n') ?? '', 'latin1');
      if (!bytes || !(isBlob(bytes, id) || isBlob(stored(), id))) paths.push(path);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  for (const [path, text] of Object.entries(laid)) {
    if (!(await checkout.readBytes(path))?.equals(Buffer.from(text))) paths.push(path);
  }
  return paths.sort();
}
