import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { WatchedTask } from '@countersign/contracts/operations/reconciler';
import { decodeText } from '@countersign/repo/text';
import { ARTIFACT_BYTES, type Evidence, namesTask } from './evidence';

const GROUP_OR_OTHERS_READ = 0o044;

const isWithin = (folder: string, path: string): boolean => path.startsWith(join(folder, '/'));

/**
 * An assigner chooses both the path and the id to look for, which would let them probe any file. So only regular files
 * under the operator's roots are read, and none that is private to its owner. Anything else looks like no file at all.
 */
export class Disk {
  constructor(
    private readonly roots: string[],
    private readonly ownFolder: string,
  ) {}

  async evidenceAt(artifact: string, { id, created_at }: WatchedTask): Promise<Evidence[]> {
    const path = resolve(artifact);
    if (!this.roots.some((root) => isWithin(root, path)))
      throw new Error('its artifact lies outside COUNTERSIGN_ARTIFACT_ROOTS, so it is not looked for.');
    const file = await this.read(path).catch((error: NodeJS.ErrnoException) => {
      if (error.syscall) return undefined;
      throw error;
    });
    if (!file) return [];
    const isNewer = file.modified.getTime() >= Date.parse(created_at);
    if (isNewer && namesTask(file.text, id))
      return [{ strength: 'artifact', found: `the artifact ${path}, written at ${file.modified.toISOString()}` }];
    const lack = isNewer ? 'does not name the task' : 'is older than the task';
    return [{ strength: 'weak', found: `the artifact ${path}, which ${lack}` }];
  }

  private async read(path: string): Promise<{ text: string; modified: Date } | undefined> {
    // Opening a device can act on it, so the path is judged before, and what was really opened is judged after.
    if (!(await this.mayRead(path))) return undefined;
    const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      if (!(await this.mayRead(`/proc/self/fd/${file.fd}`))) return undefined;
      const { size, mtime: modified } = await file.stat();
      const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(size, ARTIFACT_BYTES)));
      return { text: decodeText(buffer.subarray(0, bytesRead)), modified };
    } finally {
      await file.close();
    }
  }

  private async mayRead(path: string): Promise<boolean> {
    const real = await realpath(path);
    const roots = await Promise.all(this.roots.map((root) => realpath(root).catch(() => root)));
    if (!roots.some((root) => isWithin(root, real)) || isWithin(await realpath(this.ownFolder), real)) return false;
    const stats = await stat(real);
    return stats.isFile() && (stats.mode & GROUP_OR_OTHERS_READ) !== 0;
  }
}
