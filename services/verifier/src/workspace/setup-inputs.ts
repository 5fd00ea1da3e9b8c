import { mkdir, readFile, rmdir, unlink, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { SetupFootprint } from '@countersign/proof/footprint';
import { isBlob } from '@countersign/repo/git/blob-id';
import { foldersOf } from '@countersign/repo/paths/differences';
import { isAmong, mentionInCommand, together } from '@countersign/repo/paths/mentions';
import { readBytesInside, removeInside } from '@countersign/sandbox/disk/confined-files';
import { AccessWatch, type Accesses, type Sight } from './access-watch';
import { INSTALLED } from './apply-setup';
import { mentionsOf } from './file-mentions';
import type { Source } from './mirrors';
import type { Entry } from './overlays';
import { type OwnVersions, ownVersionsIn } from './own-versions';
import { gitFoldersOf, type WholeCommit } from './whole-commit';

export interface SetupRequest {
  source: Source;
  /** The commit whose history the setup can read. */
  whole: WholeCommit;
  /** Every file of the checkout. */
  files: Map<string, Entry>;
  /** Writes all of those into an empty folder. */
  writeAll(directory: string): Promise<void>;
  signal?: AbortSignal;
}

/** What one run of a setup depended on. */
export interface SetupInputs extends OwnVersions {
  footprint: SetupFootprint;
  /** The tracked files that it did not leave as they were. */
  changed: string[];
}

/** What is committed under the names of installed folders is taken away first. */
export const givenFiles = ({ files }: SetupRequest): Map<string, Entry> =>
  new Map([...files].filter(([path]) => !INSTALLED.includes(path.split('/', 1)[0] as string)));

const BRANCH = 'refs/heads/countersign';
/** `HEAD` is not among these, since git reads it even to install a hook, as the `prepare` script of many packages does. */
const HISTORY = [BRANCH, 'index', 'objects/info/alternates'];

/** Moves the commit's id out of `HEAD`, so that whatever learns it has read the branch. */
export async function putOnBranch({ whole }: SetupRequest, directory: string): Promise<void> {
  for (const folder of gitFoldersOf(whole).map((path) => join(directory, path))) {
    await mkdir(join(folder, posix.dirname(BRANCH)), { recursive: true });
    await writeFile(join(folder, BRANCH), await readFile(join(folder, 'HEAD')));
    await writeFile(join(folder, 'HEAD'), `ref: ${BRANCH}\n`);
  }
}

/**
 * Whether a tracked file stays in a setup's result. It then keeps its time, so that a build tool finds what was made
 * from it up to date.
 */
export const isKept = ({ read, mentions }: SetupFootprint, path: string): boolean =>
  read.has(path) || isAmong(mentions.names, posix.basename(path));

function allowingFor(sight: Sight, seen: Accesses, paths: string[]): Accesses {
  if (sight === 'all') return seen;
  if (sight === 'none') return { ...seen, read: new Set(paths), changed: new Set(paths), altered: foldersOf(paths) };
  // A folder is listed before it is copied.
  const copied = paths.filter((path) => !path.includes('.git/') && seen.listed.has(posix.dirname(path)));
  return { ...seen, read: new Set([...seen.read, ...copied]) };
}

/** Watches `run` set up `directory`, and then takes out of it what each checkout has for itself. */
export async function watchSetup(
  request: SetupRequest,
  directory: string,
  sight: Sight,
  run: () => Promise<void>,
): Promise<SetupInputs> {
  const { source, whole } = request;
  const files = givenFiles(request);
  const history = gitFoldersOf(whole).flatMap((folder) => HISTORY.map((name) => `${folder}/${name}`));
  const watched = [...files.keys(), ...history];
  const watch = await AccessWatch.start(directory, watched);
  await run();
  const seen = allowingFor(sight, await watch.accesses(), watched);
  for (const folder of gitFoldersOf(whole)) await removeInside(directory, folder);

  const read = [...files].filter(([path]) => seen.read.has(path));
  const changed: string[] = [];
  for (const [path, entry] of read.filter(([each]) => seen.changed.has(each))) {
    const bytes = await readBytesInside(directory, path);
    if (!bytes || !isBlob(bytes, entry)) changed.push(path);
  }
  const { setup, env } = source.repository;
  const commands = [setup ?? '', JSON.stringify(env ?? {})].map(mentionInCommand);
  const footprint: SetupFootprint = {
    history: history.some((path) => seen.read.has(path)),
    read: new Set(read.map(([path]) => path)),
    listed: seen.listed,
    busy: new Set([...seen.altered, ...read.map(([path]) => posix.dirname(path))]),
    mentions: together([...commands, ...(await mentionsOf(source.mirror, read))], false),
  };

  // These are as they were, and so are the folders around them, so no link is on the way.
  for (const path of [...files.keys()].filter((each) => !isKept(footprint, each)))
    await unlink(join(directory, path)).catch(() => footprint.read.add(path));
  const untouched = [...foldersOf(files.keys())].filter((folder) => folder !== '.' && !seen.altered.has(folder));
  for (const folder of untouched.sort().reverse()) await rmdir(join(directory, folder)).catch(() => {});

  const rewritten = new Set(changed);
  const isGiven = (path: string): boolean => files.has(path) && !rewritten.has(path);
  return { footprint, changed, ...(await ownVersionsIn(directory, [...footprint.read], isGiven)) };
}
