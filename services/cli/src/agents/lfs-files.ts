import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { settingsOf } from '@countersign/repo/git/local-repository';

const KEPT_MS = 30 * 24 * 3600_000;

const inStore = (objects: string, oid: string): string => join(objects, oid.slice(0, 2), oid.slice(2, 4), oid);

/** Git-lfs stores each file that git reads. For the hook it does so in the data folder, and not in the person's `.git`. */
export class LfsFiles {
  /** What makes it store them here. */
  readonly env: Record<string, string>;
  private readonly objects: string;

  constructor(folder: string) {
    const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
    this.objects = join(folder, 'objects');
    this.env = {
      GIT_CONFIG_COUNT: String(count + 1),
      [`GIT_CONFIG_KEY_${count}`]: 'lfs.storage',
      [`GIT_CONFIG_VALUE_${count}`]: folder,
    };
  }

  /** Git-lfs makes its folder as soon as git has it read a file. */
  isUsedBy(gitFolder: string): boolean {
    return existsSync(this.objects) || existsSync(join(gitFolder, 'lfs'));
  }

  /** Where the content with this digest is, and whether the repository has it itself. */
  async finder(gitFolder: string): Promise<(oid: string) => { file: string; isOwn: boolean } | undefined> {
    const { lfsFolder } = await settingsOf({ gitFolder });
    return (oid) =>
      [lfsFolder, this.objects]
        .map((objects) => ({ file: inStore(objects, oid), isOwn: objects === lfsFolder }))
        .find(({ file }) => existsSync(file));
  }

  /** Deletes what the repository has too, and what is old. A file that is still not committed is stored again. */
  async clear(gitFolder: string): Promise<void> {
    const paths = existsSync(this.objects) ? readdirSync(this.objects, { recursive: true, encoding: 'utf8' }) : [];
    const oids = paths.map((path) => basename(path)).filter((name) => name.length === 64);
    if (oids.length === 0) return;
    const find = await this.finder(gitFolder);
    for (const oid of oids) {
      const file = inStore(this.objects, oid);
      const ageMs = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      if (ageMs > KEPT_MS || find(oid)?.isOwn) rmSync(file, { force: true });
    }
  }
}
