import { closeSync, existsSync } from 'node:fs';
import { mkdir, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { lockFolder } from '@countersign/local/lock';
import { removeTree } from '@countersign/sandbox/disk/folders';

/** The part of the data folder that one worker has to itself. Its caches pass to the next worker that takes it. */
export interface WorkerFolder {
  path: string;
  /** For all that lasts no longer than a run. It starts empty and is removed on release. */
  scratch: string;
  release(): Promise<void>;
}

export const workersIn = (data: string): string => join(data, 'workers');

/** Takes the pool's first free folder, and clears away what killed workers left in any of them. */
export async function takeWorkerFolder(data: string, pool: string): Promise<WorkerFolder> {
  await mkdir(workersIn(data), { recursive: true, mode: 0o700 });
  const root = await realpath(workersIn(data));
  for (const name of await readdir(root)) {
    if (existsSync(join(root, name, 'scratch'))) await (await take(join(root, name)))?.release();
  }
  for (let slot = 0; ; slot++) {
    const folder = await take(join(root, `${pool}.${slot}`));
    if (folder) return folder;
  }
}

async function take(path: string): Promise<WorkerFolder | undefined> {
  await mkdir(path, { recursive: true, mode: 0o700 });
  const lock = await lockFolder(path, 0);
  if (lock === undefined) return undefined;
  const scratch = join(path, 'scratch');
  await removeTree(scratch);
  await mkdir(scratch);
  return { path, scratch, release: () => removeTree(scratch).finally(() => closeSync(lock)) };
}
