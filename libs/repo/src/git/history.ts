import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mirror, RemoteRef } from './mirror';

/** What a checkout may know of the time before a claim. */
export interface History {
  base: string;
  /** An ancestor that many bases have in common, so that one pack of its history serves them all. */
  anchor?: string;
  /** Those that lead to the base or an ancestor. A tag on a claim's own commits would be its maker's word. */
  tags: RemoteRef[];
}

const COMMITS_PER_ANCHOR = 256;

const tagsFile = ({ directory }: Mirror): string => join(directory, 'tags.json');

/** The remote's tags when it was last asked. */
export const knownTags = (mirror: Mirror): Promise<RemoteRef[] | undefined> =>
  readFile(tagsFile(mirror), 'utf8').then(JSON.parse, () => undefined);

/** It writes in the mirror, so ask one at a time. */
export async function askForTags(mirror: Mirror, signal: AbortSignal): Promise<RemoteRef[]> {
  const tags = await mirror.listRemote(['refs/tags/*'], signal);
  await writeFile(`${tagsFile(mirror)}.new`, JSON.stringify(tags));
  await rename(`${tagsFile(mirror)}.new`, tagsFile(mirror));
  return tags;
}

export async function fetchHistory(
  mirror: Mirror,
  base: string,
  offered: RemoteRef[],
  signal: AbortSignal,
): Promise<History> {
  const line = (await mirror.git(['rev-list', '--first-parent', base, '--'])).split('\n');
  const anchor = line[line.length % COMMITS_PER_ANCHOR];
  if (offered.length === 0) return { base, anchor, tags: [] };

  const ancestors = new Set((await mirror.git(['rev-list', base, '--'])).split('\n'));
  const tags = offered.filter(({ name, target }) => name.startsWith('refs/tags/') && ancestors.has(target));
  const kept = new Set((await mirror.git(['for-each-ref', '--format=%(objectname)', 'refs/tagged'])).split('\n'));
  const wanted = new Set(tags.filter(({ id, target }) => id !== target && !kept.has(id)).map(({ id }) => id));
  const refspecs = [...wanted].map((id) => `+${id}:refs/tagged/${id}`);
  if (refspecs.length > 0) await mirror.fetch(refspecs, signal);
  return { base, anchor, tags };
}

/** What to give `Mirror.pack` for each pack that checkouts share. Together they hold the history and nothing else. */
export function packsOf({ base, anchor, tags }: History): { tip: string; revisions: string[] }[] {
  const annotated = tags.filter(({ id, target }) => id !== target).map(({ id }) => id);
  if (anchor === undefined) return [{ tip: base, revisions: annotated }];
  return [
    { tip: anchor, revisions: [] },
    { tip: base, revisions: [...annotated, `^${anchor}`] },
  ];
}

/** The commits in the history of `commit` whose parents a shallow mirror lacks. */
export async function shallowEnds(mirror: Mirror, commit: string): Promise<string[]> {
  const shallow = await readFile(join(mirror.directory, 'shallow'), 'utf8').catch(() => '');
  if (shallow === '') return [];
  return (await mirror.git(['rev-list', '--max-parents=0', commit, '--']))
    .split('\n')
    .filter((id) => shallow.includes(id));
}
