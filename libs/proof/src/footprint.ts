import { posix } from 'node:path';
import { type Difference, sharedFolder } from '@countersign/repo/paths/differences';
import { isAmong, isPiecedFrom, type Mentions } from '@countersign/repo/paths/mentions';
import { isFrontPage, isOfC, isProse, isTestPath, toolRoleOf } from '@countersign/repo/paths/names';
import { type Brief, type Change, isSelfContained, type ReadyStep, stepsBefore } from './brief';
import type { Run } from './runs';

/** What some commands were seen to use of a checkout. It is plain data. */
interface Use {
  /** Git's history or index was read, so another commit of the same tree may end otherwise. */
  history: boolean;
  /** The tracked files that were read or changed. */
  read: Set<string>;
  /** The tracked folders that anything listed. */
  listed: Set<string>;
  /** What the commands, and the files that they read, say of other files. */
  mentions: Mentions;
}

export interface SetupFootprint extends Use {
  /** The folders in which it read or made something. A tool looks for further files beside those that it finds. */
  busy: Set<string>;
}

/** What a whole run used, with the set-up and the steps before it. */
export interface Footprint extends Use {
  /** The folders that the project's own code was seen to list, rather than a runner that looked for tests. */
  browsed: Set<string>;
  setup?: SetupFootprint;
}

const both = (one: Set<string>, other: Set<string>): Set<string> => new Set([...one, ...other]);

/** What a run used whose results are partly an earlier run's. */
export const joinFootprints = (earlier: Footprint, later: Footprint): Footprint => ({
  history: earlier.history || later.history,
  read: both(earlier.read, later.read),
  listed: both(earlier.listed, later.listed),
  browsed: both(earlier.browsed, later.browsed),
  mentions: {
    names: both(earlier.mentions.names, later.mentions.names),
    inspected: both(earlier.mentions.inspected, later.mentions.inspected),
    lists: earlier.mentions.lists || later.mentions.lists,
    measures: earlier.mentions.measures || later.mentions.measures,
  },
  setup: later.setup,
});

/** Git applies these as it writes a checkout, before anything is watched. */
const OF_GIT = /(?:^|\/)\.(?:gitattributes|gitmodules|lfsconfig)$/;

/** Whether a file of this name may be prose, a picture or CI's, wherever it lies. */
export const mayBeForReaders = (name: string): boolean =>
  isProse(name) || /\.(?:txt|png|jpe?g|gif|svg|webp|ya?ml)$/.test(name);

/** No tool looks for such a file by a name of its own choosing, as it does for code, settings and a README. */
function isForReaders(path: string): boolean {
  const role = /\.ya?ml$/.test(path) ? 'ci' : undefined;
  return mayBeForReaders(path) && toolRoleOf(path) === role && !isFrontPage(path) && !isTestPath(path);
}

/** Whether a file that was not read may have been asked for its size. */
function isMeasured({ inspected, measures }: Mentions, path: string, isBrowsed: boolean): boolean {
  const { base, name, ext } = posix.parse(path);
  return isAmong(inspected, base) || (measures && (isBrowsed || isPiecedFrom(inspected, path, [name, ext])));
}

/** Whether a set-up may end otherwise for this difference from the files that it was given. */
export function affectsSetup(footprint: SetupFootprint, { path, kind, folder }: Difference): boolean {
  const { history, read, listed, busy, mentions } = footprint;
  if (history || read.has(path) || kind === 'type' || OF_GIT.test(path)) return true;
  if (kind === 'text') return mentions.measures && isMeasured(mentions, path, listed.has(folder));
  const { base, name } = posix.parse(path);
  if (listed.has(folder) || isAmong(mentions.names, base) || isPiecedFrom(mentions.names, path, [name])) return true;
  if (folder !== posix.dirname(path) && busy.has(folder)) return true;
  return !isForReaders(path) && (busy.has(folder) || toolRoleOf(path) !== undefined || base.startsWith('.'));
}

/** `isAllRunners` says that whatever listed a folder, other than the project's own code, was looking for tests. */
function affectsSteps(footprint: Footprint, difference: Difference, change: Change, isAllRunners: boolean): boolean {
  const { read, listed, browsed, mentions } = footprint;
  const { path, kind, folder } = difference;
  if (read.has(path) || kind === 'type' || OF_GIT.test(path)) return true;
  // With a warm cache, Go does not read the C files outside a package that went into it.
  if (isOfC(path) && [...read].some((other) => other.endsWith('.go'))) return true;
  const folders = folder.split('/');
  const around = ['.', ...folders.map((_, at) => folders.slice(0, at + 1).join('/'))];
  const isBrowsed = listed.has(folder) && (mentions.lists || around.some((each) => browsed.has(each)));
  if (kind === 'text') return isMeasured(mentions, path, isBrowsed);

  const { dir, base, name, ext } = posix.parse(path);
  const { names } = mentions;
  if (!isForReaders(path) || folder !== (dir || '.')) return true;
  if (isAmong(names, base) || isAmong(names, ext) || isPiecedFrom(names, path, [name])) return true;
  // What reads every file of a kind shows that by the others of the kind.
  const alike = [...change.base.layout.files].filter((other) => other.endsWith(ext) && !change.edits.has(other));
  const readAlike = alike.filter((other) => read.has(other));
  if (!listed.has(folder)) return readAlike.some((other) => posix.dirname(other) === folder);
  const isGlobbed = [ext.slice(1), ...folders].some((part) => part !== '.' && isAmong(names, part));
  return isBrowsed || isGlobbed || !isAllRunners || alike.length === 0 || readAlike.length > 0;
}

function differenceAt(change: Change, path: string): Difference {
  const { before, after, retyped } = change.edits.get(path) ?? {};
  if ((before === undefined) !== (after === undefined)) {
    const sides = [change.base, change.claim].map(({ layout }) => layout.folders);
    return { path, kind: retyped ? 'type' : 'presence', folder: sharedFolder(path, sides) };
  }
  return { path, kind: retyped || before === undefined ? 'type' : 'text', folder: posix.dirname(path) };
}

/**
 * Those of the changed `paths` on which a whole run of a step may depend: had it been given the other side's text of
 * any of the rest, or gone without it, it would have ended as it did.
 */
export function readAmong(
  { change, steps }: Brief,
  step: ReadyStep,
  { footprint, report }: Run,
  paths: string[],
): string[] {
  const namesCommit = JSON.stringify([...stepsBefore(step, steps), step]).includes('{{commit}}');
  if (!change || !footprint || footprint.history || namesCommit || !isSelfContained(step)) return paths;
  const isAllRunners = report.runners > 0 && !step.named?.isCompound;
  return paths.filter((path) => {
    const difference = differenceAt(change, path);
    if (footprint.setup && affectsSetup(footprint.setup, difference)) return true;
    return affectsSteps(footprint, difference, change, isAllRunners);
  });
}
