import { hash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '@countersign/repo/git/git';
import type { Lease } from '@countersign/sandbox/disk/folder-cache';
import { makeOwned } from '@countersign/sandbox/user';
import type { CleanContext } from '../clean-context';
import type { Source } from '../workspace/mirrors';
import { FRESH_MS } from '../workspace/setups';
import type { CacheKind } from './cache-kinds';

/** How a cache came to be. */
export interface Origin {
  /** The kinds for which it has a layer. */
  kinds: string[];
  /** The trees whose code had a hand in it. */
  writers: string[];
  /** The last writer's files with their ids, the result of its set-up, and when its checkout had been made. */
  files: [path: string, id: string][];
  setup?: string;
  openedAt: number;
  /** By a step's command, the files that had been read after it. It is kept only beside named caches. */
  reads: [command: string, paths: string[]][];
}

export interface Cache extends Origin, Pick<Lease, 'release'> {
  layerOf(kind: string): string;
}

const [ORIGIN, LAYERS] = ['origin.json', 'layers'];
const MOST_ANCESTORS = 200;
/** A cache that is in use cannot change, so each that a tree writes has a number of its own. */
const NEWEST_FIRST = [7, 6, 5, 4, 3, 2, 1, 0];

class NothingKept extends Error {}

/** The build caches that one claim may use and write. Only claims whose `inputs` are the same share any. */
export class BuildCaches {
  readonly week = Math.floor(Date.now() / FRESH_MS);
  /** A named cache has kept a run of this claim from reading its files. */
  distrustsNamed = false;
  private readonly scope: string;
  private readonly added = new Set<string>();
  private ancestors?: Promise<string[]>;

  constructor(
    private readonly context: CleanContext,
    private readonly source: Source,
    private readonly base: string,
    readonly kinds: CacheKind[],
    inputs: unknown,
  ) {
    const { caches } = source.repository;
    this.scope = hash('sha256', JSON.stringify([inputs, caches, context.sandbox.toolchains.env, this.week]));
  }

  /** The newest cache in which nothing but the base and its ancestors had a hand. It waits for one that is being written. */
  async find(): Promise<Cache | undefined> {
    if (this.kinds.length === 0) return undefined;
    const args = ['rev-list', '--first-parent', '--no-commit-header', '--format=%T', `--max-count=${MOST_ANCESTORS}`];
    this.ancestors ??= git([...args, this.base], { cwd: this.source.mirror }).then((text) => text.split('\n'));
    const trees = new Set(await this.ancestors);
    for (const tree of trees) {
      for (const key of this.keysOf(tree).filter((each) => this.context.caches.has(each))) {
        const cache = await this.lease(key, () => Promise.reject(new NothingKept()));
        // A claim can arrive at an honest tree from a base that nobody has accepted.
        if (cache?.writers.every((writer) => trees.has(writer))) return cache;
        await cache?.release();
      }
    }
    return undefined;
  }

  /** Adds a cache of `tree`, once for each `command`, unless `fill` finds nothing to put in the folder of its layers. */
  async add(
    tree: string,
    command: string,
    fill: (folder: string) => Promise<Origin | undefined>,
  ): Promise<Cache | undefined> {
    if (this.kinds.length === 0 || this.added.has(tree + command)) return undefined;
    this.added.add(tree + command);
    const keys = this.keysOf(tree);
    const newest = keys.findIndex((key) => this.context.caches.has(key));
    const key = keys[(newest < 0 ? keys.length : newest) - 1];
    if (key === undefined) return undefined;
    return this.lease(key, async (folder) => {
      const origin = await fill(makeOwned(folder, LAYERS));
      if (!origin) throw new NothingKept();
      await writeFile(join(folder, ORIGIN), JSON.stringify(origin));
    });
  }

  private keysOf(tree: string): string[] {
    return NEWEST_FIRST.map((number) => `${this.scope} ${tree} ${number}`);
  }

  private async lease(key: string, build: (folder: string) => Promise<void>): Promise<Cache | undefined> {
    let lease: Lease | undefined;
    try {
      const { path, release } = (lease = await this.context.caches.lease(key, build));
      const origin = JSON.parse(await readFile(join(path, ORIGIN), 'utf8')) as Origin;
      return { ...origin, release, layerOf: (kind) => join(path, LAYERS, kind) };
    } catch (error) {
      await lease?.release();
      // A crash of the machine may have cut the file short.
      if (error instanceof NothingKept || error instanceof SyntaxError) return undefined;
      throw error;
    }
  }
}
