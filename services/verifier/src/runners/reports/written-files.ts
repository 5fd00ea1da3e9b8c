import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

export interface Search {
  /** Only a file that was written after this time of the file system's counts. */
  since: number;
  isWanted(path: string): boolean;
  mayHold(folder: string): boolean;
}

/** These hold most of a checkout's files, and no runner leaves its report there. */
export const isInstalled = (folder: string): boolean =>
  /(?:^|\/)(?:\.git|node_modules|\.?venv|site-packages|vendor)$/.test(folder);

/** The regular files under `root` that a run wrote, in order. It follows no link, and looks only at wanted names. */
export async function writtenFiles(root: string, { since, isWanted, mayHold }: Search): Promise<string[]> {
  const written: string[] = [];
  async function search(folder: string): Promise<void> {
    // A command can leave a folder that nobody may read.
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
    const folders: string[] = [];
    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory() && mayHold(path)) folders.push(path);
      if (!entry.isFile() || !isWanted(path)) continue;
      // A file that was moved or unpacked keeps its old time of writing, and one dated ahead its old time of change.
      const { mtimeMs = 0, ctimeMs = 0 } = (await lstat(join(root, path)).catch(() => undefined)) ?? {};
      if (Math.min(mtimeMs, ctimeMs) > since) written.push(path);
    }
    await Promise.all(folders.map(search));
  }
  await search('');
  return written.sort();
}
