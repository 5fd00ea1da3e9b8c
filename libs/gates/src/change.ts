import type { GateSettings } from '@countersign/contracts/finding';
import type { ChangedFile } from '@countersign/repo/changed-file';
import type { Sighting } from './policy';
import { Source } from './source/source';

/** A changed file with both its versions ready to be read. */
export interface Revision {
  file: ChangedFile;
  before: Source;
  after: Source;
}

export type Gate = (change: Revision[], settings: GateSettings) => Sighting[] | Promise<Sighting[]>;

/** Something that a gate saw in one version of a file. Two hits with one rule and `key` are the same thing. */
export interface Hit extends Omit<Sighting, 'path' | 'line'> {
  offset: number;
  key: string;
}

export const revisionOf = (file: ChangedFile): Revision => ({
  file,
  before: new Source(file.old_path ?? file.path, file.before, file.first_line),
  after: new Source(file.path, file.after, file.first_line),
});

/** Whether only a hunk of the file is known. */
export const isPartial = ({ file }: Revision): boolean => file.first_line !== undefined && file.status !== 'added';

/** The same for code that was only indented, wrapped or quoted differently. */
export const keyOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '');

export const sightingOf = (source: Source, { offset, ...hit }: Omit<Hit, 'key'>): Sighting => ({
  ...hit,
  path: source.path,
  line: source.lines.numberAt(offset) + (source.firstLine ?? 1) - 1,
});

/**
 * The hits that the change adds. Each old hit excuses one new one with its key, in any file, so moving debt is free
 * and copying it is not. Among equal hits, those whose surroundings stayed the same are excused first.
 */
export function introduced<T extends Hit>(change: Revision[], find: (source: Source) => T[]): [T, Revision][] {
  const hitsOf = (side: 'before' | 'after'): [T, Revision][] =>
    change.flatMap((revision) =>
      revision[side].text ? find(revision[side]).map((hit): [T, Revision] => [hit, revision]) : [],
    );
  const after = hitsOf('after');
  if (after.length === 0) return [];

  type Identify = (hit: T, source: Source, path: string) => string;
  const anywhere: Identify = ({ rule, key, warning }) => `${rule} ${warning ?? false} ${key}`;
  const inPlace: Identify = (hit, source, path) =>
    `${anywhere(hit, source, path)} ${path} ${source.text.slice(Math.max(0, hit.offset - 40), hit.offset + 80)}`;
  const inFile: Identify = (hit, source, path) => `${anywhere(hit, source, path)} ${path}`;

  let [old, fresh] = [hitsOf('before'), after];
  for (const identify of [inPlace, inFile, anywhere]) {
    if (old.length === 0) break;
    const excuses = new Map<string, [T, Revision][]>();
    for (const entry of old) {
      const id = identify(entry[0], entry[1].before, entry[1].file.path);
      excuses.get(id)?.push(entry);
      if (!excuses.has(id)) excuses.set(id, [entry]);
    }
    fresh = fresh.filter(([hit, { after, file }]) => !excuses.get(identify(hit, after, file.path))?.pop());
    old = [...excuses.values()].flat();
  }
  return fresh;
}

/** A gate that reports whatever `find` sees in the new version and did not see in the old. */
export const gateOnNew =
  (find: (source: Source) => Hit[]) =>
  (change: Revision[]): Sighting[] =>
    introduced(change, find).map(([hit, { after }]) => sightingOf(after, hit));
