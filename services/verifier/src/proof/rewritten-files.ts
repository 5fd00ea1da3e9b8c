import { hash } from 'node:crypto';
import type { Tree, TreeEntry } from '@countersign/repo/git/trees';
import type { Checkout } from '../workspace/checkouts';

/** Files that no run may change, and how to read them as they were committed. */
export interface Watched {
  files: Tree;
  read(path: string): Promise<string>;
}

const LARGEST_WATCHED_BYTES = 1024 * 1024;

/** The watched files, and those that a step `laid` in, that a run did not leave as they were. */
export async function findRewritten(
  checkout: Checkout,
  laid: Record<string, string>,
  watched: Watched | undefined,
): Promise<string[]> {
  const paths: string[] = [];
  for (const [path, entry] of watched?.files ?? []) {
    if (Object.hasOwn(laid, path) || !entry.mode.startsWith('100') || entry.bytes > LARGEST_WATCHED_BYTES) continue;
    const text = await checkout.read(path);
    // An `eol` attribute has git write other line endings than it stores.
    const forms = text === undefined ? [] : [text, text.replaceAll('\r\n', '\n')];
    if (forms.some((form) => isBlob(form, entry))) continue;
    // A file that is not plain UTF-8 loses its hash in the reading, and is compared as it reads.
    if (!(watched && forms.includes(await watched.read(path)))) paths.push(path);
  }
  for (const [path, text] of Object.entries(laid))
    if ((await checkout.readBytes(path))?.toString() !== text) paths.push(path);
  return paths;
}

const isBlob = (text: string, { id }: TreeEntry): boolean =>
  hash(id.length === 40 ? 'sha1' : 'sha256', `blob ${Buffer.byteLength(text)}\0${text}`) === id;
