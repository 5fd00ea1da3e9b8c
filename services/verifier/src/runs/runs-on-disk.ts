import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BASE_RUN_SECONDS, MOST_BASE_RUNS } from '@countersign/contracts/base-run';
import { MiB } from '@countersign/sandbox/settings';
import { LRUCache } from 'lru-cache';
import type { RunStore } from './base-runs';

const MOST_BYTES = 256 * MiB;

/** A file for each run, in a folder that one process owns. The least recently used go first. */
export class RunsOnDisk implements RunStore {
  private readonly files: LRUCache<string, true>;

  private constructor(
    private readonly folder: string,
    private readonly scratch: string,
    maxSize: number,
  ) {
    const dispose = (_: true, key: string): void => rmSync(join(folder, key), { force: true });
    this.files = new LRUCache({ max: MOST_BASE_RUNS, maxSize, dispose, noDisposeOnSet: true });
  }

  static async open(folder: string, scratch: string, mostBytes = MOST_BYTES): Promise<RunsOnDisk> {
    await mkdir(folder, { recursive: true });
    const store = new RunsOnDisk(folder, scratch, mostBytes);
    const found = await Promise.all(
      (await readdir(folder)).map(async (key) => ({ key, file: await stat(join(folder, key)) })),
    );
    for (const { key, file } of found.sort((a, b) => a.file.mtimeMs - b.file.mtimeMs)) {
      store.note(key, file.size);
      if (Date.now() - file.mtimeMs > BASE_RUN_SECONDS * 1000) store.files.delete(key);
    }
    return store;
  }

  async read(keys: string[]): Promise<Buffer | undefined> {
    const key = keys.find((each) => this.files.get(each));
    return key === undefined ? undefined : readFile(join(this.folder, key));
  }

  async write(key: string, packed: Buffer): Promise<void> {
    if (packed.length > this.files.maxSize) return;
    const draft = join(this.scratch, randomUUID());
    await writeFile(draft, packed);
    await rename(draft, join(this.folder, key));
    this.note(key, packed.length);
  }

  private note(key: string, bytes: number): void {
    this.files.set(key, true, { size: Math.max(1, bytes) });
  }
}
