import { hash } from 'node:crypto';
import type { TreeEntry } from './trees';

const idOf = (bytes: Buffer, like: string): string =>
  hash(like.length === 40 ? 'sha1' : 'sha256', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));

/** An `eol` attribute has git write other line endings than it stores. */
export const withBareLineFeeds = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');

/** Whether a file with these bytes is that entry as it is checked out. */
export const isBlob = (bytes: Buffer, { id, large }: TreeEntry): boolean =>
  large ? hash('sha256', bytes) === large.digest : idOf(bytes, id) === id || idOf(withBareLineFeeds(bytes), id) === id;
