import { hash, webcrypto } from 'node:crypto';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ClaimFailed, Inconclusive } from '@countersign/proof/inconclusive';
import { isBlob } from '@countersign/repo/git/blob-id';
import type { Tree } from '@countersign/repo/git/trees';
import { isWithin } from '@countersign/repo/paths/is-within';
import { decodeText } from '@countersign/repo/text';
import { partsOf, readBytesInside } from '@countersign/sandbox/disk/confined-files';
import { MiB } from '@countersign/sandbox/settings';
import { MAX_SECRETS, secretsIn } from '../steps/lending';

/** The files that a repository lends, as they were at one moment. */
export interface LentFiles {
  files: Map<string, { bytes: Buffer; mode: string }>;
  digest: string;
  /** Those that could hold settings, the smallest first. */
  texts: string[];
}

const MOST_BYTES = 100 * MiB;
const MOST_FILES = 10_000;
const MOST_TEXT_BYTES = MiB;

function folderOf(url: string): string | undefined {
  const path = url.startsWith('file:///') ? fileURLToPath(url) : url;
  if (!isAbsolute(path)) return undefined;
  return basename(path) === '.git' ? dirname(path) : path;
}

/** Reads what `listed` names in the repository's folder. A file that the base has is the commits' to give. */
export async function readLentFiles(url: string, listed: string[], base: Tree): Promise<LentFiles> {
  const files: LentFiles['files'] = new Map();
  let room = MOST_BYTES;

  async function read(root: string, path: string, isListed = false): Promise<void> {
    if (base.has(path) || files.has(path)) return;
    const real = await realpath(join(root, path));
    if (!isWithin(real, root) || relative(root, real).split('/').includes('.git'))
      throw new Error(`${path} is a link that leads out of its files. Put a copy there`);
    const found = await lstat(isListed ? real : join(root, path));
    if (found.isDirectory()) {
      for (const name of (await readdir(real)).sort()) if (name !== '.git') await read(root, `${path}/${name}`);
      return;
    }
    if (found.size > room || files.size >= MOST_FILES)
      throw new Error(`all that is lent may be ${MOST_FILES} files of ${MOST_BYTES / MiB} MiB together`);
    const isLink = found.isSymbolicLink();
    const bytes = isLink
      ? Buffer.from(relative(await realpath(dirname(join(root, path))), real) || '.')
      : await readBytesInside(root, path, room);
    if (!bytes) throw new Error(`${path} is no file that the worker can read`);
    room -= bytes.length;
    files.set(path, { bytes, mode: isLink ? '120000' : found.mode & 0o100 ? '100755' : '100644' });
  }

  const folder = folderOf(url);
  for (const path of listed) {
    try {
      if (!folder) throw new Error('its URL is no folder on the worker’s machine');
      await read(await realpath(folder), partsOf(path).join('/'), true);
    } catch (cause) {
      const { code, message, path: missing } = cause as NodeJS.ErrnoException;
      const why = code === 'ENOENT' ? `the worker finds no ${missing}. Put it there, or stop lending it` : message;
      throw new Inconclusive(`The repository lends ${path}, but ${why}.`, { cause });
    }
  }
  return { files, digest: await digestOf(files), texts: textsOf(files) };
}

async function digestOf(files: LentFiles['files']): Promise<string> {
  const parts = [];
  for (const [path, { bytes, mode }] of files)
    parts.push([path, mode, Buffer.from(await webcrypto.subtle.digest('SHA-256', bytes)).toString('hex')]);
  return hash('sha256', JSON.stringify(parts));
}

function textsOf(files: LentFiles['files']): string[] {
  let room = MOST_TEXT_BYTES;
  return [...files.values()]
    .flatMap(({ bytes, mode }) => (mode === '120000' ? [] : [bytes]))
    .sort((a, b) => a.length - b.length)
    .filter((bytes) => (room -= bytes.length) >= 0)
    .map((bytes) => decodeText(bytes));
}

/** A password such as `postgres`, which the base's own files spell out, is no secret, and tests have it in their names. */
export function secretsOf({ texts }: LentFiles, committed: ReadonlyMap<string, string>): string[] {
  const isKnownWord = (word: string): boolean =>
    /^\D+$/.test(word) && [...committed.values()].some((text) => text.includes(word));
  return [...new Set(texts.flatMap(secretsIn))].slice(0, MAX_SECRETS).filter((word) => !isKnownWord(word));
}

/** A lent file takes the place of the claim's, which would then be verified without ever having run. */
export function refuseRivals({ files }: LentFiles, base: Tree, claim: Tree): void {
  if (files.size === 0) return;
  const around = (path: string): string[] => path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
  const taken = new Set([...files.keys()].flatMap(around));
  for (const [path, entry] of claim) {
    if (base.has(path) || !(taken.has(path) || around(path).some((each) => files.has(each)))) continue;
    const lent = files.get(path)?.bytes;
    if (lent && isBlob(lent, entry)) continue;
    throw new ClaimFailed(
      `It commits ${path}, where the repository lends an ignored file of its own. Take that out of the commit.`,
    );
  }
}
