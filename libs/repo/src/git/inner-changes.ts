import type { ChangedFile } from '../changed-file';
import { decodeText } from '../text';
import { isReadable } from './changes';
import { readEntries, type Tree, type TreeEntry } from './trees';

const LARGEST_FILE_BYTES = 4 * 2 ** 20;
const MOST_BYTES = 128 * 2 ** 20;

/**
 * The changes to files whose content is not in the repository's own blobs: those in submodules, and those in LFS. The id
 * of a file that is not read stands for its text.
 */
async function readInnerChanges(mirror: string, base: Tree, head: Tree): Promise<ChangedFile[]> {
  const inner = [...base, ...head].filter(([, { repository, large }]) => repository ?? large).map(([path]) => path);
  const spell = (entry?: TreeEntry): string => `${entry?.mode} ${entry?.id} ${entry?.large?.digest}`;
  const paths = [...new Set(inner)].filter((path) => spell(base.get(path)) !== spell(head.get(path)));
  let room = MOST_BYTES;
  const entries = paths
    .flatMap((path) => [base.get(path) ?? [], head.get(path) ?? []].flat().filter(({ mode }) => isReadable(mode, path)))
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => bytes <= LARGEST_FILE_BYTES && (room -= bytes) >= 0);
  const contents = await readEntries(mirror, entries);
  const texts = new Map(entries.map((entry, at) => [entry, decodeText(contents[at] as Buffer)]));
  const textOf = (entry?: TreeEntry): string => (entry ? (texts.get(entry) ?? entry.id) : '');
  return paths.map((path) => ({
    path,
    status: !base.has(path) ? 'added' : head.has(path) ? 'modified' : 'deleted',
    before: textOf(base.get(path)),
    after: textOf(head.get(path)),
  }));
}

/** A commit's `own` changes, with the content of LFS files for their pointers and the files of a submodule for its id. */
export async function withInnerChanges(
  own: ChangedFile[],
  mirror: string,
  base: Tree,
  head: Tree,
): Promise<ChangedFile[]> {
  const inner = await readInnerChanges(mirror, base, head);
  const paths = new Set(inner.map(({ path }) => path));
  const isSpeltOut = ({ path, old_path = path }: ChangedFile): boolean =>
    base.has(path) || head.has(path)
      ? paths.has(path) && paths.has(old_path)
      : inner.some((file) => file.path.startsWith(`${path}/`));
  return [...own.filter((file) => !isSpeltOut(file)), ...inner];
}
