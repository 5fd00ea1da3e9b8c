import { lstat, mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { makeFolderInside } from '@countersign/sandbox/disk/confined-files';
import { MiB } from '@countersign/sandbox/settings';
import { SANDBOX_ID } from '@countersign/sandbox/user';

/** In a setup's result: the layer that holds its heavy folders, and the list of those. */
export const LAYER = 'layer';
export const HEAVY = 'heavy.json';

/** This much is copied in some tens of milliseconds, when each entry counts for what it costs to make one. */
const COPIED_BYTES = 8 * MiB;
const ENTRY_BYTES = 32 * 1024;

/** What is left of `room` after all that is at `path`. It stops counting once that is less than nothing. */
async function roomAfter(path: string, room: number): Promise<number> {
  const found = await lstat(path);
  let left = room - Math.max(found.size, ENTRY_BYTES);
  for (const name of found.isDirectory() ? await readdir(path) : []) {
    if (left < 0) break;
    left = await roomAfter(join(path, name), left);
  }
  return left;
}

/** The outermost folders in `folder` that hold no tracked file. */
async function* untrackedIn(result: string, folder: string, tracked: Set<string>): AsyncGenerator<string> {
  for (const entry of await readdir(join(result, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) yield* tracked.has(path) ? untrackedIn(result, path, tracked) : [path];
  }
}

/**
 * Moves the folders of a setup's result that are too heavy to copy for each checkout into a layer. Tracked `files`
 * never go there, since reading a layer leaves no time of access.
 */
export async function setHeavyFoldersAside(result: string, files: Iterable<string>): Promise<void> {
  const tracked = new Set<string>();
  for (const file of files) for (let at = dirname(file); at !== '.'; at = dirname(at)) tracked.add(`workspace/${at}`);
  const folders = ['home'];
  for await (const folder of untrackedIn(result, 'workspace', tracked)) folders.push(folder);

  const [layer, heavy] = [join(result, LAYER), [] as string[]];
  await mkdir(layer);
  let room = COPIED_BYTES;
  for (const folder of folders) {
    const left = await roomAfter(join(result, folder), room).catch(() => -1);
    if (left >= 0) room = left;
    else if (await move(result, layer, folder)) heavy.push(folder);
  }
  await writeFile(join(result, HEAVY), JSON.stringify(heavy));
}

/** Only root can move a folder that may not be written to. Such a one stays, and is copied. */
async function move(from: string, to: string, folder: string): Promise<boolean> {
  await makeFolderInside(to, folder, SANDBOX_ID);
  return rename(join(from, folder), join(to, folder)).then(
    () => true,
    () => false,
  );
}
