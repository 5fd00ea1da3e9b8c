import { setImmediate as breathe } from 'node:timers/promises';
import { type Mention, mentionInFile, wordsOf } from '@countersign/repo/paths/mentions';
import { isVendored, toolRoleOf } from '@countersign/repo/paths/names';
import { decodeText } from '@countersign/repo/text';
import { MiB } from '@countersign/sandbox/settings';
import { LRUCache } from 'lru-cache';
import { type Entry, readContents } from './overlays';

/** A larger file is generated. */
const LARGEST_BYTES = MiB;
const AT_ONCE = 200;

const known = new LRUCache<string, Mention>({ maxSize: 32 * MiB });
const NOTHING: Mention = { kind: 'data', names: [], measures: false };

/** What each of these files says of others. They are read from the mirror, since a command may have changed its own. */
export async function mentionsOf(mirror: string, files: [path: string, entry: Entry][]): Promise<Mention[]> {
  const own = files.filter(
    ([path, { bytes }]) => bytes <= LARGEST_BYTES && !isVendored(path) && toolRoleOf(path) !== 'dependencies',
  );
  const keyOf = ([path, { id }]: [string, Entry]): string => `${id} ${path}`;
  const mentions = new Map(own.map((file) => [file[0], known.get(keyOf(file))]));
  const unknown = own.filter(([path]) => !mentions.get(path));
  for (let at = 0; at < unknown.length; at += AT_ONCE) {
    const some = unknown.slice(at, at + AT_ONCE);
    const contents = await readContents(mirror, new Map(some));
    for (const file of some) {
      const [path, { mode, bytes }] = file;
      const text = decodeText(Buffer.from(contents.get(path)?.bytes ?? ''));
      // What is asked of a link is asked of its target.
      const ofLink: Mention | false = mode === '120000' && { kind: 'code', names: wordsOf(text), measures: false };
      const mention = ofLink || (text.includes('\0') ? NOTHING : mentionInFile(path, text));
      mentions.set(path, mention);
      known.set(keyOf(file), mention, { size: bytes + 100 });
      await breathe();
    }
  }
  return [...mentions.values()].filter((mention) => mention !== undefined);
}
