import { hash } from 'node:crypto';
import { catalogueFamily } from '../paths/catalogue-path';
import type { ChangedFile } from '../changed-file';
import { decodeText } from '../text';
import { readBlobs } from './blobs';
import { ANY_OWNER, git } from './git';
import { listTree } from './trees';

interface Entry extends Pick<ChangedFile, 'path' | 'old_path' | 'status'> {
  oldBlob?: string;
  newBlob?: string;
}

const FULL_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
/** No gate can read these, and they are what makes a commit large. */
const MEDIA =
  /\.(?:png|jpe?g|gif|webp|avif|ico|psd|mp[34]|mov|webm|wav|ogg|woff2?|[ot]tf|pdf|zip|t?gz|xz|zst|jar|wasm|onnx|parquet)$/i;

/**
 * The files that differ between two commits, with both versions of each. It reads objects and never asks git for a
 * patch, so attributes, text conversions and external diff programs have no say.
 */
export async function readChanges(repositoryDir: string, base: string, head: string): Promise<ChangedFile[]> {
  const malformed = [base, head].find((id) => !FULL_ID.test(id));
  if (malformed !== undefined) throw new TypeError(`${JSON.stringify(malformed)} is not a full commit id.`);

  const diff = 'diff-tree -r -z --raw --no-abbrev --find-renames --ignore-submodules=none'.split(' ');
  const entries = parseEntries(await git([...ANY_OWNER, ...diff, base, head], { cwd: repositoryDir }));
  const families = new Set(entries.flatMap(({ path }) => catalogueFamily(path) ?? []));
  const catalogues = families.size > 0 ? await listCatalogues(repositoryDir, head, families) : [];
  const contents = await readBlobs(repositoryDir, [
    ...entries.flatMap(({ oldBlob, newBlob }) => [oldBlob ?? [], newBlob ?? []].flat()),
    ...catalogues.map(({ blob }) => blob),
  ]);
  const text = (blob = ''): string => decodeText(contents.get(blob) ?? new Uint8Array());

  return entries.map(({ oldBlob, newBlob, ...file }) => {
    const family = catalogueFamily(file.path);
    const others = family ? catalogues.filter((other) => other.family === family && other.path !== file.path) : [];
    const siblings = Object.fromEntries(others.map(({ path, blob }) => [path, text(blob)]));
    return { ...file, before: text(oldBlob), after: text(newBlob), ...(family && { siblings }) };
  });
}

/** The same for two changes that turn the same files into the same files, whatever else their bases hold. */
export async function changeId(repositoryDir: string, base: string, head: string): Promise<string> {
  const diff = 'diff-tree -r --raw --no-abbrev --no-renames --ignore-submodules=none'.split(' ');
  return hash('sha256', await git(['-c', 'core.quotePath=true', ...diff, base, head], { cwd: repositoryDir }));
}

function parseEntries(raw: string): Entry[] {
  const fields = raw.split('\0').values();
  const next = (): string => fields.next().value ?? '';
  const entries: Entry[] = [];
  for (let header = next(); header; header = next()) {
    const [oldMode, newMode, oldBlob, newBlob, letter = ''] = header.slice(1).split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const from = next();
    const path = status === 'renamed' ? next() : from;
    entries.push({
      path,
      ...(status === 'renamed' && { old_path: from }),
      status,
      oldBlob: isReadable(oldMode, from) ? oldBlob : undefined,
      newBlob: isReadable(newMode, path) ? newBlob : undefined,
    });
  }
  return entries;
}

/** Modes that start with 100 are ordinary files, rather than links, submodules or nothing. */
export const isReadable = (mode = '', path: string): boolean => mode.startsWith('100') && !MEDIA.test(path);

async function listCatalogues(
  repositoryDir: string,
  head: string,
  families: Set<string>,
): Promise<{ path: string; family: string; blob: string }[]> {
  return [...(await listTree(repositoryDir, head))].flatMap(([path, { id }]) => {
    const family = catalogueFamily(path);
    return family && families.has(family) ? [{ path, family, blob: id }] : [];
  });
}
