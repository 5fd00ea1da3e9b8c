import { hash, randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { mkdir, readdir, rename, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree, usedBytes } from './folders';

/** A cached folder, which is not evicted until it is released. */
export interface Lease {
  path: string;
  /** Says that the folder has grown. It is measured while its user goes on, unless that was done just now. */
  remeasure(): void;
  release(): Promise<void>;
}

/** Some of a cache's folders, which no key reaches from another shelf. */
export type Shelf = Pick<FolderCache, 'lease' | 'pathOf' | 'has'>;

interface Entry {
  ready: Promise<void>;
  bytes: number;
  users: number;
  remeasuredAt?: number;
}

const MAX_ENTRIES = 1000;
const REMEASURE_MS = 10_000;

/** Folders by key, kept across restarts and trimmed to a size, least recently used first. One process owns it. */
export class FolderCache {
  /** In order of last use. */
  private readonly entries = new Map<string, Entry>();
  /** Measuring a few `node_modules` on a cold disk took 12 s, so only trimming waits for it. */
  private measured?: Promise<void>;

  private constructor(
    private readonly root: string,
    private readonly scratch: string,
    private readonly maxBytes: number,
  ) {}

  /** Folders are built and dismantled in `scratch`, so a crash never leaves half of one in `root`. */
  static async open(root: string, scratch: string, maxBytes: number): Promise<FolderCache> {
    await mkdir(root, { recursive: true });
    const cache = new FolderCache(root, scratch, maxBytes);
    const found = [];
    for (const name of await readdir(root)) found.push({ name, used: (await stat(join(root, name))).mtimeMs });
    for (const { name } of found.sort((a, b) => a.used - b.used)) {
      cache.entries.set(name, { ready: Promise.resolve(), bytes: 0, users: 0 });
    }
    cache.measured = cache.measureAll();
    return cache;
  }

  /** Callers with the same key share one `build`, which fills an empty folder. A failed build is not kept. */
  async lease(key: string, build: (folder: string) => Promise<void>): Promise<Lease> {
    const name = hash('sha256', key);
    const path = join(this.root, name);
    const known = this.entries.get(name);
    const entry: Entry = known ?? { ready: this.fill(path, build), bytes: 0, users: 0 };
    this.entries.delete(name);
    this.entries.set(name, entry);
    entry.users++;
    try {
      await entry.ready;
    } catch (error) {
      if (this.entries.get(name) === entry) this.entries.delete(name);
      // Another caller's build may have failed for reasons of its own, such as being aborted.
      if (known) return this.lease(key, build);
      throw error;
    }
    let measured: Promise<unknown> | undefined;
    const measure = (): void => {
      measured = Promise.resolve(measured).then(async () => (entry.bytes = await usedBytes([path])));
    };
    const remeasure = (): void => {
      if (Date.now() - (entry.remeasuredAt ?? 0) < REMEASURE_MS) return;
      entry.remeasuredAt = Date.now();
      measure();
    };
    if (known) await utimes(path, new Date(), new Date());
    else measure();
    const release = async (): Promise<void> => {
      await measured;
      entry.users--;
      await this.trim();
    };
    return { path, remeasure, release };
  }

  /** Where the folder is while it is leased. */
  pathOf(key: string): string {
    return join(this.root, hash('sha256', key));
  }

  has(key: string): boolean {
    return this.entries.has(hash('sha256', key));
  }

  /** All shelves share the cache's size. */
  shelf(name: string): Shelf {
    const own = (key: string): string => `${name}\0${key}`;
    return {
      lease: (key, build) => this.lease(own(key), build),
      pathOf: (key) => this.pathOf(own(key)),
      has: (key) => this.has(own(key)),
    };
  }

  private async fill(path: string, build: (folder: string) => Promise<void>): Promise<void> {
    const folder = join(this.scratch, randomUUID());
    await mkdir(folder);
    try {
      await build(folder);
      await rename(folder, path);
    } catch (error) {
      await removeTree(folder);
      throw error;
    }
  }

  private async measureAll(): Promise<void> {
    for (const [name, entry] of [...this.entries]) entry.bytes = await usedBytes([join(this.root, name)]);
  }

  private async trim(): Promise<void> {
    await this.measured;
    let total = [...this.entries.values()].reduce((sum, entry) => sum + entry.bytes, 0);
    const evicted = [];
    for (const [name, entry] of this.entries) {
      if (total <= this.maxBytes && this.entries.size <= MAX_ENTRIES) break;
      if (entry.users > 0) continue;
      const doomed = join(this.scratch, randomUUID());
      renameSync(join(this.root, name), doomed);
      this.entries.delete(name);
      total -= entry.bytes;
      evicted.push(doomed);
    }
    await Promise.all(evicted.map(removeTree));
  }
}
